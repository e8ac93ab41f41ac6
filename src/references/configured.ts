import type { Model, ReferenceSpec } from '../config/model.js';
import { digestOf, storedSpec } from '../history/shape.js';
import type { Reference } from '../store/references.js';

export function configuredSpec(model: Model, version: string): ReferenceSpec {
  return Object.hasOwn(model.versionReferences, version)
    ? (model.versionReferences[version] as ReferenceSpec)
    : model.reference;
}

export const configuredKey = (model: Model, version: string): string =>
  digestOf(storedSpec(configuredSpec(model, version)));

export const isBuiltFrom = (reference: Reference, spec: ReferenceSpec): boolean =>
  digestOf(reference.spec) === digestOf(storedSpec(spec));
