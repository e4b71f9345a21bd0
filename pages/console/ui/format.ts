export { counted, formatNumber } from '../../shared/text.js';
