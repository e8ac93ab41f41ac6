import type { Model } from '../config/model.js';
import { contains, type Day, earlier } from '../days/days.js';
import { cached } from '../plumbing/memo.js';
import type { Shelving } from '../profile/shelving.js';
import { isBuiltFrom } from '../references/configured.js';
import { shelvingOf } from '../references/present-layout.js';
import { type InForceOptions, referencesInForce } from '../references/references.js';
import { firstDays } from '../store/fingerprints.js';
import type { Shelf } from '../store/profiles.js';
import type { Reference } from '../store/references.js';
import { shapeOf } from './shape.js';
import type { Sources } from './sources.js';

/** Which reference each version of a model is counted and judged in, for one run. */
export class Shelves {
  private readonly chosen = new Map<string, Reference>();
  private readonly shelvings = new Map<number, Promise<Shelving>>();

  private constructor(
    private readonly sources: Sources,
    private readonly model: Model,
    /** Those in force. */
    readonly references: Reference[],
    /** Every reference that counts the same rows, whether or not it is in force. Oldest first. */
    readonly stored: Reference[],
    /** The first day on which each version is known to have had rows. */
    private readonly appeared: Map<string, Day>,
  ) {}

  static async open(sources: Sources, model: Model, options: InForceOptions): Promise<Shelves> {
    const { references, stored } = await referencesInForce(sources, model, options);
    const shaped = { model: model.name, shape: shapeOf(model) };
    const appeared = model.predictions.version ? await firstDays(sources.store, shaped) : new Map();
    const shelves = new Shelves(sources, model, references, stored, appeared);
    for (const { spec, version, firstDay } of stored) if (!spec.source) shelves.noteRows(version, firstDay);
    return shelves;
  }

  noteRows(version: string, day: Day): void {
    this.appeared.set(version, earlier(day, this.appeared.get(version) ?? day));
  }

  /** A version without a reference inherits that of the last version to appear before it that has one. */
  referenceFor(version: string): Reference {
    return cached(this.chosen, version, () => this.lookUp(version));
  }

  /** Follows what has been learned of when versions appeared. True if one of them now has another reference. */
  reconsider(): boolean {
    const moved = [...this.chosen].some(([version, reference]) => this.lookUp(version) !== reference);
    this.chosen.clear();
    return moved;
  }

  liveShelf(version: string): Shelf {
    return { referenceId: this.referenceFor(version).id, version, frozen: false };
  }

  shelvingOf(reference: Reference): Promise<Shelving> {
    return cached(this.shelvings, reference.id, () => shelvingOf(this.sources, this.model, reference));
  }

  shelvingFor(version: string): Promise<Shelving> {
    return this.shelvingOf(this.referenceFor(version));
  }

  /** Whether the references in force hold this day for every version, so that it need not be scanned as history. */
  isFrozen(day: Day): boolean {
    const { model, references, stored } = this;
    const holds = (reference: Reference): boolean => !reference.spec.source && contains(reference, day);
    if (model.predictions.version === undefined) return references.some(holds);
    const together = stored.filter((reference) => holds(reference) && isBuiltFrom(reference, model.reference));
    return (
      together.length > 0 &&
      together.every(({ version }) => references.some((one) => one.version === version && holds(one)))
    );
  }

  private lookUp(version: string): Reference {
    const own = this.references.find((reference) => reference.version === version);
    if (own) return own;
    // A version that has a reference but has not been seen is the last resort.
    const since = (reference: Reference): Day => this.appeared.get(reference.version) ?? '';
    const inOrder = this.references.toSorted(
      (a, b) => since(a).localeCompare(since(b)) || a.rows - b.rows || a.id - b.id,
    );
    const first = this.appeared.get(version);
    return (inOrder.findLast((reference) => first === undefined || since(reference) <= first) ??
      inOrder[0]) as Reference;
  }
}
