const list = (text: string): string[] => text.trim().split(/\s*,\s*/);

/** Words of a town's name that stand for one another. */
export const SAME_WORDS: string[][] = list(`st saint sankt sint, ste sainte, mt mount, ft fort, pt port,
  hts heights, spgs springs, n north, s south, e east, w west`).map((group) => group.split(' '));

/** What stands between what a visitor wants and where. Longer ones come first. */
export const CONNECTORS: string[] =
  list(`close to, next to, near to, nearest to, closest to, near, nearby, around, in, at,
  in der nähe von, nähe, nahe, bei, près de, pres de, proche de, autour de, à, cerca de, en`).sort(
    (a, b) => b.length - a.length,
  );

/** What visitors call the place where they are. */
export const HERE: string[] = list('me, here, my location, mir, moi, chez moi, mí, mi, aquí, aqui');

/** As `nameWords` gives them. */
export const STREET_WORDS: ReadonlySet<string> = new Set(
  list(`street, st, road, rd, avenue, ave, av, avda, boulevard, blvd, bd, drive, dr, lane, ln, way, highway, hwy,
  parkway, pkwy, court, ct, place, pl, square, sq, terrace, crescent, close, circle, trail, pike, route, broadway,
  quay, parade, rue, chemin, quai, impasse, calle, avenida, carrer, paseo, plaza, camino, via, viale, piazza,
  corso, rua, r, travessa, estrada, largo, ulica, ul`),
);

/** In languages that join it to the street's name. */
export const STREET_ENDING =
  /(?:strasse|str|weg|gasse|platz|allee|damm|straat|laan|gracht|plein|gatan|vagen|gade|vej|veien|katu)$/;

/** The shapes that postcodes have. Where one begins another, the longer is first. */
const POSTCODE_SHAPES = [
  /\d{5}-\d{3,4}|\d{4}-\d{3}|\d{3}-\d{4}|\d{2}-\d{3}|\d{3} \d{2}/, // US and Brazil, Portugal, Japan, Poland, Sweden
  /\d{4} ?(?![ns][ew]|st|th|nd|rd|us|au|de|in)[a-z]{2}/, // the Netherlands
  /\d{4,7}/,
  /[a-z]\d[a-z] ?\d[a-z]\d/, // Canada
  /[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}/, // the United Kingdom
  /[a-z]\d[\dw] ?[a-z][a-z\d]?\d[a-z\d]{1,2}/, // Ireland
  /[a-z]\d{4}(?:[a-z]{3})?/, // Argentina
  /[a-z]{1,2}\d[a-z\d]?/, // the first half of a British or Canadian one
];

/** The shapes that only one country's postcodes have, with its code. */
export const TELLING_POSTCODES: [RegExp, string][] = [
  [/^[a-z]\d[a-z] ?\d[a-z]\d$/i, 'CA'],
  [/^[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}$/i, 'GB'],
];

/** What a shop may write after its town, as in "Werther (Westfalen)" and "Andong-si". */
export const TOWN_ENDING = /\s*\(.*\)$|[ -](?:city|town|township|village|cbd|si|gun)$/i;

export const POSTCODE = new RegExp(
  `(?<=^|[\\s,])(?:${POSTCODE_SHAPES.map(({ source }) => source).join('|')})(?=$|[\\s,.])`,
  'gi',
);
