import '../shared/theme.css';
import './locator.css';
import { render, type VNode } from 'preact';
import { useState } from 'preact/hooks';
import { speak } from '../shared/language.js';
import { Attempts } from './failure.js';
import { chooseLanguage } from './languages.js';
import { Locator } from './locator.js';
import { parseState } from './state.js';

function Page(): VNode {
  const [attempt, setAttempt] = useState(0);
  return (
    <Attempts.Provider value={{ attempt, retry: () => setAttempt(attempt + 1) }}>
      <Locator />
    </Attempts.Provider>
  );
}

const language = chooseLanguage(parseState(location.search).language, navigator.languages);
speak(language);
document.documentElement.lang = language.tag;
render(<Page />, document.body);
