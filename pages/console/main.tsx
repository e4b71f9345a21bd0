import { render } from 'preact';

render(<h1>Breakwater</h1>, document.body);
