import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { parse, walk } from 'css-tree';
import { SyntaxKind } from 'typescript/ast';
import { createFileSystemLayer } from 'typescript/fs';
import { API } from 'typescript/sync';
import { OLDEST_BROWSERS } from '../../pages/oldest-browsers.js';

/** MDN's record of which browser has had which feature since when. */
const MDN = createRequire(import.meta.url)('@mdn/browser-compat-data');

/** Whether one of the oldest browsers lacks a feature that MDN lists, such as `api.AbortSignal.any_static`. */
function isTooNew(feature, prefixes = []) {
  const support = feature.split('.').reduce((node, name) => node?.[name], MDN)?.__compat?.support;
  const has = ([browser, oldest]) =>
    [support[browser === 'ios' ? 'safari_ios' : browser] ?? []]
      .flat()
      .filter((it) => !it.flags && !it.alternative_name && (!it.prefix || prefixes.includes(it.prefix)))
      .some((it) => Number(String(it.version_added).replace('≤', '')) <= Number(oldest));
  return support !== undefined && !Object.entries(OLDEST_BROWSERS).every(has);
}

/** A script that takes from a page every global and member that is too new. It holds libraries to them as well. */
export function oldBrowserScript() {
  const paths = ['api', 'javascript.builtins'].flatMap((root) => {
    const records = root.split('.').reduce((node, name) => node[name], MDN);
    return Object.entries(records)
      .flatMap(([owner, members]) => [owner, ...Object.keys(members).map((name) => `${owner}.${name}`)])
      .filter((path) => isTooNew(`${root}.${path}`));
  });
  return `for (const [owner, name] of ${JSON.stringify(paths.map((path) => path.split('.')))}) {
    const holder = owner === 'Window' ? window : window[owner];
    if (!name) delete window[owner];
    else if (name.endsWith('_static')) delete holder?.[name.slice(0, -7)];
    else if (name !== owner) delete (holder?.prototype && name in holder.prototype ? holder.prototype : holder)?.[name];
  }`;
}

const globalNames = (name) => ['api', 'api.Window', 'javascript.builtins'].map((path) => `${path}.${name}`);

/** Where MDN might list a member. TypeScript has `ReadonlyArray` and `ArrayConstructor` for MDN's `Array`. */
function memberNames(declaredOwner, name, isStatic) {
  const owner = declaredOwner.replace(/^Readonly|Constructor$|(?<=^Iterator)Object$/, '');
  return [
    `api.${owner}.${name}${isStatic ? '_static' : ''}`,
    ...['javascript.builtins', 'javascript.builtins.Intl'].map((path) => `${path}.${owner}.${name}`),
  ];
}

function nodesUnder(node, nodes = []) {
  nodes.push(node);
  node.forEachChild((child) => void nodesUnder(child, nodes));
  return nodes;
}

const isBuiltIn = (symbol) => symbol?.declarations.some(({ path }) => /\/lib\.[\w.]+\.d\.ts$/.test(path));

function featuresOfScript(file, checker) {
  const lineages = new Map();
  /** MDN lists the members of a mixin, such as `ParentNode`, under each interface that has it. */
  function lineageOf(type) {
    if (!lineages.has(type.id)) {
      const bases = type.isClassOrInterface() || type.isTypeReference() ? type.getBaseTypes() : [];
      lineages.set(type.id, [type.getSymbol()?.name ?? [], (bases ?? []).flatMap(lineageOf)].flat());
    }
    return lineages.get(type.id);
  }
  const membersOf = (receiver, name) => {
    const type = checker.getNonNullableType(checker.getTypeAtLocation(receiver));
    const symbol = checker.getPropertyOfType(checker.getApparentType(type), name);
    if (!isBuiltIn(symbol)) return [];
    const holder = (receiver.name ?? receiver.parent.initializer ?? receiver).text;
    const declaredIn = symbol.getParent()?.name;
    const isStatic = /^[A-Z]/.test(holder ?? '');
    const owners = [declaredIn, holder, ...lineageOf(type)].filter(Boolean);
    return [
      ...owners.flatMap((owner) => memberNames(owner, name, isStatic)),
      ...(owners.includes('window') ? globalNames(name) : []),
    ];
  };

  const nodes = nodesUnder(file);
  const names = nodes.filter(({ kind }) => kind === SyntaxKind.Identifier);
  const symbols = checker.getSymbolAtLocation(names);
  const used = names.flatMap((node, index) => {
    const { parent, text } = node;
    if (parent.kind === SyntaxKind.BindingElement && parent.parent.kind === SyntaxKind.ObjectBindingPattern)
      return membersOf(parent.parent, text);
    if (parent.tagName === node) return `html.elements.${text}`;
    if (parent.kind === SyntaxKind.JsxAttribute) {
      const [tag, name] = [parent.parent.parent.tagName.text, text.toLowerCase()];
      if (!/^[a-z]/.test(tag ?? 'Component')) return [];
      return [
        `html.global_attributes.${name}`,
        `html.elements.${tag}.${name}`,
        `api.Element.${name.slice(2)}_event`,
      ];
    }
    if (!isBuiltIn(symbols[index]) || parent.kind === SyntaxKind.TypeReference) return [];
    if (parent.name !== node) return globalNames(text);
    return parent.kind === SyntaxKind.PropertyAccessExpression ? membersOf(parent.expression, text) : [];
  });
  const iterated = nodes
    .filter((node) => node.kind === SyntaxKind.ForOfStatement && node.awaitModifier)
    .map(
      ({ expression }) => `api.${checker.getTypeAtLocation(expression).getSymbol()?.name}.@@asyncIterator`,
    );
  return [...used, ...iterated];
}

/**
 * What each of the pages' scripts uses that is too new. The compiler says what a name refers to, so a method is
 * found on any object. `added` has the text of further files, by their paths.
 */
export function tooNewInScripts(added) {
  const api = new API({ cwd: process.cwd() });
  try {
    const files = Object.entries(added).map(([path, text]) => [resolve(path), text]);
    const [{ program, checker }] = api
      .createSnapshot({
        openProjects: [resolve('pages/tsconfig.json')],
        fileSystem: createFileSystemLayer(files),
      })
      .getProjects();
    const folder = `${resolve('pages')}/`;
    return new Map(
      program
        .getSourceFileNames()
        .filter((path) => path.startsWith(folder))
        .map((path) => [
          path.slice(folder.length),
          [...new Set(featuresOfScript(program.getSourceFile(path), checker))].filter((it) => isTooNew(it)),
        ]),
    );
  } finally {
    api.close();
  }
}

/** MDN files some functions under the type that they give. */
const FUNCTION_GROUPS = ['', 'color.', 'image.', 'gradient.', 'basic-shape.', 'easing-function.'];

/** The properties, keywords, functions, selectors and rules of a built style sheet that are too new. */
export function tooNewInStyles(css) {
  const found = new Set();
  walk(parse(css, { parseCustomProperty: true }), function ({ type, name, property }) {
    const within = property ?? this.declaration?.property;
    const features = {
      Declaration: [`properties.${property}`],
      Identifier: [`properties.${within}.${name}`],
      Function: [`properties.${within}.${name}`, ...FUNCTION_GROUPS.map((group) => `types.${group}${name}`)],
      PseudoClassSelector: [`selectors.${name}`],
      PseudoElementSelector: [`selectors.${name}`],
      NestingSelector: ['selectors.nesting'],
      Atrule: [`at-rules.${name}`],
      Feature: [`at-rules.media.${name}`],
    }[type];
    if (!features) return;
    // The build puts a prefixed copy beside a property that needs one.
    const isPrefixed = this.block?.children.some((it) => it.property === `-webkit-${within}`);
    for (const feature of features)
      if (isTooNew(`css.${feature}`, isPrefixed ? ['-webkit-'] : [])) found.add(feature);
  });
  return [...found];
}
