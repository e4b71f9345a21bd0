import type { GraphQLResolveInfo } from 'graphql';
import type { PlannedField } from './plan.js';
import type { Path, Run } from './run.js';

type Info = GraphQLResolveInfo;

/** A resolver's fourth argument. Few read it, so each part is worked out when it is asked for. */
export class ResolveInfo implements Info {
  constructor(
    private readonly field: PlannedField,
    private readonly run: Run,
    private readonly prev: Path | undefined,
  ) {}

  get fieldName(): string {
    return this.field.definition.name;
  }

  get fieldNodes(): Info['fieldNodes'] {
    return this.field.nodes;
  }

  get returnType(): Info['returnType'] {
    return this.field.definition.type;
  }

  get parentType(): Info['parentType'] {
    return this.field.parentType;
  }

  get schema(): Info['schema'] {
    return this.run.plan.schema;
  }

  get fragments(): Info['fragments'] {
    return this.run.plan.fragments;
  }

  get operation(): Info['operation'] {
    return this.run.plan.operation;
  }

  get rootValue(): undefined {
    return undefined;
  }

  get path(): Path {
    return { prev: this.prev, key: this.field.responseName, typename: this.field.parentType.name };
  }

  get variableValues(): Info['variableValues'] {
    return this.run.variables;
  }
}
