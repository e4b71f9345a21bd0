import { render } from 'preact';
import '../shared/theme.css';
import './ui/ui.css';
import { App } from './app.js';

render(<App />, document.body);
