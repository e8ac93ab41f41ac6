import { randomLcg, randomNormal } from 'd3-random';
import { type Day, daysBetween, eachDay, spanLength, windowOf } from '../../profile/days.js';
import { clamp, total } from '../../stats/arrays.js';
import { sigmoid } from '../../stats/logistic.js';
import { LAST_DAY } from './calendar.js';
import type { Table } from './table.js';

const ACCOUNTS = 7000;
const OFFERED_SHARE = 0.1;
const REGIONS = ['north', 'south', 'east', 'west'];
const [INTERCEPT, WEIGHT] = [-2.08, 0.68];

/** Each account is scored once a month, on its billing day. */
function accountsOn(day: Day): number {
  const month = windowOf(day, 'month');
  const billedBy = (days: number): number => 10 * Math.round((ACCOUNTS * days) / spanLength(month) / 10);
  const date = daysBetween(month.from, day);
  return billedBy(date + 1) - billedBy(date);
}

/**
 * A year of slow decay. Every input leans a little further towards churn each day, which adds up in the score long
 * before it shows in any one of them. From spring, tenure and the bill stop saying who will leave, which only labels
 * can show. Logins fall off fastest, and late in the year take PSI past 0.2.
 */
export function churnTable(): Table {
  const random = randomLcg(0.42);
  const normal = randomNormal.source(random)();
  const rows = eachDay({ from: '2025-10-01', to: LAST_DAY }).flatMap((day) => {
    const year = Math.max(0, daysBetween('2026-01-01', day) / 350);
    const faded = 0.8 * clamp((year - 0.2) / 0.55, 0, 1);
    const accounts = Array.from({ length: accountsOn(day) }, () => {
      // Inputs are drawn in standard deviations towards churn, and given their units on the way out.
      const lean = (): number => normal() + 0.15 * year;
      const [idle, bill, tenure, usage, wait] = [normal() + 0.6 * year ** 1.6, lean(), lean(), lean(), lean()];
      const monthly = random() < 0.55;
      const logit = INTERCEPT + WEIGHT * total([idle, bill, tenure, usage, wait]) + (monthly ? 0.1 : -0.1);
      const churned = random() < sigmoid(logit - faded * (WEIGHT * (bill + tenure) - 0.3));
      const features = [
        Math.round(60 * Math.exp(0.7 * idle)) / 10,
        Math.round(6500 + 1200 * bill) / 100,
        Math.round(28 * Math.exp(-0.5 * tenure)),
        Math.round(400 * Math.exp(-0.5 * usage)),
        Math.round(40 * Math.exp(0.6 * wait)) / 10,
        monthly ? 'monthly' : 'annual',
        REGIONS[Math.floor(random() * REGIONS.length)] as string,
      ];
      return { score: sigmoid(logit), churned, features };
    });
    return accounts
      .sort((a, b) => b.score - a.score)
      .map(({ score, churned, features }, rank) => {
        const offered = rank < Math.round(OFFERED_SHARE * accounts.length);
        return [day, score, Number(offered), Number(churned), ...features];
      });
  });
  const columns = `scored_on date, churn_score double, offered integer, churned integer, days_since_login double,
    monthly_bill double, tenure_months integer, minutes_used integer, support_wait_hours double, contract text, region text`;
  return { columns, rows };
}
