import {
  type ASTVisitor,
  type DocumentNode,
  GraphQLError,
  Kind,
  type SelectionSetNode,
  TokenKind,
  type ValidationContext,
} from 'graphql';
import { LIMITS } from '../limits.js';
import { tokensOf } from './document.js';

const PROBLEMS = {
  nameLength: `The document has a name of more than ${LIMITS.nameLength} characters.`,
  depth: `The document is nested more than ${LIMITS.depth} levels deep.`,
  selections: `The document has more than ${LIMITS.selections} selections once its fragments are expanded.`,
  repeats: `The document selects one field more than ${LIMITS.repeats} times in one place.`,
};

/** Refuses a document that is too deep or too wide, before the standard rules spend quadratic time on it. */
export function shapeRule(context: ValidationContext): ASTVisitor {
  return {
    Document(document: DocumentNode) {
      const limit = exceededLimit(document, context);
      if (!limit) return undefined;
      context.reportError(new GraphQLError(PROBLEMS[limit], { extensions: { limit } }));
      // All rules share one walk, which goes on with this empty document.
      return { ...document, definitions: [] };
    },
  };
}

function exceededLimit(
  document: DocumentNode,
  context: ValidationContext,
): keyof typeof PROBLEMS | undefined {
  for (const { kind, value } of tokensOf(document))
    if (kind === TokenKind.NAME && value.length > LIMITS.nameLength) return 'nameLength';

  let selections = 0;
  const expanded = new Set<SelectionSetNode>();

  /** `sets` are merged into one object of the response. */
  const measure = (sets: SelectionSetNode[], depth: number): keyof typeof PROBLEMS | undefined => {
    if (depth > LIMITS.depth) return 'depth';
    const fields = new Map<string, (SelectionSetNode | undefined)[]>();
    // A Set visits what is added during the loop, and takes each fragment once.
    const merged = new Set(sets);
    for (const set of merged) {
      expanded.add(set);
      for (const selection of set.selections) {
        if (++selections > LIMITS.selections) return 'selections';
        if (selection.kind === Kind.FIELD) {
          const name = (selection.alias ?? selection.name).value;
          const repeats = [...(fields.get(name) ?? []), selection.selectionSet];
          if (repeats.length > LIMITS.repeats) return 'repeats';
          fields.set(name, repeats);
        } else {
          const fragment =
            selection.kind === Kind.INLINE_FRAGMENT ? selection : context.getFragment(selection.name.value);
          if (fragment) merged.add(fragment.selectionSet);
        }
      }
    }
    for (const repeats of fields.values()) {
      const children = repeats.filter((set) => set !== undefined);
      const limit = children.length > 0 ? measure(children, depth + 1) : undefined;
      if (limit) return limit;
    }
    return undefined;
  };

  // Operations first, then any fragment that none of them uses.
  for (const kind of [Kind.OPERATION_DEFINITION, Kind.FRAGMENT_DEFINITION]) {
    for (const definition of document.definitions) {
      if (
        definition.kind !== kind ||
        !('selectionSet' in definition) ||
        expanded.has(definition.selectionSet)
      )
        continue;
      const limit = measure([definition.selectionSet], 1);
      if (limit) return limit;
    }
  }
  return undefined;
}
