import { randomLcg, randomNormal } from 'd3-random';
import { daysBetween, wholeWindows } from '../../days/days.js';
import { total } from '../../stats/arrays.js';
import { sigmoid } from '../../stats/logistic.js';
import { LAST_DAY } from './calendar.js';
import type { Table } from './table.js';

const ACCOUNTS = 7000;
const OFFERED = ACCOUNTS / 10;
const REGIONS = ['north', 'south', 'east', 'west'];
const [INTERCEPT, WEIGHT] = [-2.1, 0.68];

/**
 * Every account is scored on the first of the month, through a year of slow decay.
 * Every input leans a little further towards churn each month, which adds up in the score long
 * before it shows in any one of them. From spring, tenure and the bill stop saying who will leave, which only labels
 * can show. Logins fall off fastest, and late in the year take PSI past 0.2.
 */
export function churnTable(): Table {
  const random = randomLcg(0.42);
  const normal = randomNormal.source(random)();
  const rows = wholeWindows({ from: '2025-11-01', to: LAST_DAY }, 'month').flatMap(({ from: day }) => {
    const year = Math.max(0, daysBetween('2026-02-01', day) / 334);
    const faded = 0.8 * Math.max(0, year - 0.2);
    const accounts = Array.from({ length: ACCOUNTS }, () => {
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
        const offered = rank < OFFERED;
        return [day, score, Number(offered), Number(churned), ...features];
      });
  });
  const columns = `scored_on date, churn_score double, offered integer, churned integer, days_since_login double,
    monthly_bill double, tenure_months integer, minutes_used integer, support_wait_hours double, contract text, region text`;
  return { columns, rows };
}
