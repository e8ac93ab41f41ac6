import { promisify } from 'node:util';
import { deflateRaw, inflateRawSync } from 'node:zlib';
import { Encoder } from 'cbor-x';
import { looksPersonal } from '../config/personal.js';
import { type ColumnProfile, type DayProfile, NOT_COUNTED, type Sample } from '../profile/profile.js';
import { joined, type Vector } from '../stats/vectors.js';

/** Whole numbers in the narrowest array that holds them. */
type Narrow = Uint8Array | Uint16Array | Uint32Array | Float64Array;

type Described = [bins: number, sum: number, constant?: number, example?: string];

/** Every column's counts lie end to end, since one long array decodes far faster than many short ones. */
type StoredCounts = Pick<DayProfile, 'rows' | 'offSum' | 'lost' | 'outcomes' | 'approximate'> & {
  columns: Described[];
  counts: Narrow;
};

interface StoredDetails {
  cells: Narrow[];
  sample?: Sample;
  segments?: (StoredCounts & { cells: Narrow[] })[][];
}

export interface ProfileBytes {
  counts: Uint8Array;
  /** Cells, the sample and segments, which are most of the bytes. */
  details?: Uint8Array;
}

const cbor = new Encoder({ useRecords: false, copyBuffers: true });
const pack = (value: unknown): Promise<Buffer> => promisify(deflateRaw)(cbor.encode(value), { level: 3 });
const unpack = <T>(bytes: Uint8Array): T => cbor.decode(inflateRawSync(bytes, { chunkSize: 65_536 }));

function narrow(values: Vector): Narrow {
  const largest = values.reduce((most, value) => Math.max(most, value), 0);
  const kind = [Uint8Array, Uint16Array, Uint32Array].find((one) => largest < 256 ** one.BYTES_PER_ELEMENT);
  return kind ? new kind(values) : values;
}

const widen = (values: Narrow): Vector => new Float64Array(values);

/** A year's PSI only adds its days up. Widening each first would leave 25 MB for the collector at every question. */
class StoredColumn implements ColumnProfile {
  readonly sum: number;
  readonly constant?: number;
  readonly example?: string;
  readonly #narrow: Narrow;
  #counts?: Vector;

  constructor([, sum, constant, example]: Described, narrow: Narrow) {
    this.sum = sum;
    this.constant = constant;
    // The first release kept any example.
    this.example = example !== undefined && looksPersonal(example) ? undefined : example;
    this.#narrow = narrow;
  }

  get counts(): Vector {
    this.#counts ??= widen(this.#narrow);
    return this.#counts;
  }

  addTo(sums: Vector): void {
    const narrow = this.#narrow;
    for (let bin = 0; bin < narrow.length; bin++) sums[bin] = (sums[bin] as number) + (narrow[bin] as number);
  }
}

function storedCounts({ rows, offSum, lost, outcomes, approximate, columns }: DayProfile): StoredCounts {
  const all = joined(
    Float64Array,
    columns.map(({ counts }) => counts),
  );
  const described = columns.map(
    ({ counts, sum, constant, example }): Described => [counts.length, sum, constant, example],
  );
  return { rows, offSum, lost, outcomes, approximate, columns: described, counts: narrow(all) };
}

function profileFrom(
  { rows, offSum, lost, outcomes, approximate, columns, counts }: StoredCounts,
  cells: Narrow[],
): DayProfile {
  let end = 0;
  const restored = columns.map((described) => {
    const start = end;
    end += described[0];
    return start === end ? NOT_COUNTED : new StoredColumn(described, counts.subarray(start, end));
  });
  return { rows, offSum, lost, outcomes, approximate, columns: restored, cells: cells.map(widen) };
}

/** Deflated CBOR (RFC 8949), with its typed arrays (RFC 8746). */
export async function encodeProfile(profile: DayProfile): Promise<Required<ProfileBytes>> {
  const segments = profile.segments?.map((groups) =>
    groups.map((group) => ({ ...storedCounts(group), cells: group.cells.map(narrow) })),
  );
  const details: StoredDetails = { cells: profile.cells.map(narrow), sample: profile.sample, segments };
  return { counts: await pack(storedCounts(profile)), details: await pack(details) };
}

export function decodeProfile({ counts, details }: ProfileBytes): DayProfile {
  const { cells, sample, segments }: StoredDetails = details ? unpack(details) : { cells: [] };
  return {
    ...profileFrom(unpack(counts), cells),
    sample,
    segments: segments?.map((groups) => groups.map((group) => profileFrom(group, group.cells))),
  };
}
