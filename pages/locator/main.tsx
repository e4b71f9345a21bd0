import { render } from 'preact';

render(<h1>Find a shop</h1>, document.body);
