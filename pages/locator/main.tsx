import '../shared/theme.css';
import './locator.css';
import { render, type VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Attempts } from './failure.js';
import { Locator } from './locator.js';

function Page(): VNode {
  const [attempt, setAttempt] = useState(0);
  return (
    <Attempts.Provider value={{ attempt, retry: () => setAttempt(attempt + 1) }}>
      <Locator />
    </Attempts.Provider>
  );
}

render(<Page />, document.body);
