import type { Layout } from '../profile/layout.js';
import type { DayProfile, Profile } from '../profile/profile.js';

export interface Measure {
  value: number;
  /** What the value would vary by if these rows' labels were drawn again. */
  labelVariance: number;
  /** What it would vary by if other rows were drawn, apart from their labels. */
  rowVariance: number;
  /** The rows of the rarer class. With few, the variances mislead. */
  events: number;
}

/** A string says why the metric has no value. */
export type Scorer = (metric: string) => Measure | string;

export interface WeightedDay {
  profile: DayProfile;
  weight: number;
}

export interface Subject {
  /** The rows to estimate for. */
  profile: Profile;
  /** Further rows, which count with their real labels. */
  known?: Profile;
  /** Leave out rows without a label, to compare with the realised value on the same rows. */
  labelledOnly?: boolean;
}

export interface Estimator {
  /** How many equally weighted rows the fit is worth. */
  rows: number;
  score(subject: Subject): Scorer;
}

/** The mean label of the labelled rows, and what the reference leads one to expect of them. */
export interface BaseRate {
  observed: number;
  expected: number;
  variance: number;
  /** The size of a change that matters, in the label's unit. */
  matters: number;
}

export interface Frozen extends Estimator {
  baseRate(profile: Profile, output: number): BaseRate;
  /** Fits again with matured days. The reference's own days are among them, at a weight. */
  refit(days: WeightedDay[]): Estimator;
}

export interface TaskContext {
  layout: Layout;
  classes: string[];
  /** The outputs that a mean over classes takes in. */
  averaged: number[];
  businessValue?: number[][];
}

/** All that differs between kinds of model once their rows are counted. */
export interface Task {
  /** The least worsening of the headline metric that matters, for each check, given its reference value. */
  matters(reference: number): { estimated: number; realised: number; gap: number };
  realised(context: TaskContext, profile: Profile): Scorer;
  freeze(context: TaskContext, reference: DayProfile[]): Frozen;
}
