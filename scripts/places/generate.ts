// Makes data/lands.tsv and data/towns.bin.
//
//   npm install --prefix scripts/places --no-package-lock && npx tsx scripts/places/generate.ts
import { writeFileSync } from 'node:fs';
import { landLines } from './lands.js';
import { townFile } from './towns.js';

const inData = (name: string): URL => new URL(`../../data/${name}`, import.meta.url);
const isRegion = (id: string): boolean => id.includes('.');

const lands = landLines();
writeFileSync(
  inData('lands.tsv'),
  lands
    .map(({ id, codes, names }) => `${isRegion(id) ? '\t' : ''}${codes.join('|')}\t${names.join('|')}\n`)
    .join(''),
);
writeFileSync(inData('towns.bin'), townFile(lands.map(({ id }) => id).filter(isRegion)));
