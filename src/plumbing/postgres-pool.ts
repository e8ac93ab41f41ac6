import pg from 'pg';

export interface PostgresPool {
  connect(): Promise<pg.PoolClient>;
  end(): Promise<void>;
}

// Each is added to an address to tell `pg` exactly what to do. Its own meanings for the modes are not libpq's.
const PLAIN = 'sslmode=disable';
const ENCRYPTED = 'uselibpqcompat=true&sslmode=require';
const SIGNED = 'uselibpqcompat=true&sslmode=verify-ca';
const VERIFIED = 'sslmode=verify-full';

// With these and no mode, `pg` verifies the server, and that must not be weakened.
const OTHER_TLS_PARAMETERS = ['ssl', 'sslcert', 'sslkey', 'sslrootcert', 'sslnegotiation'];
const NO_HBA_ENTRY = '28000';

/** The addresses to try in turn, so that `sslmode` means what it does to psql. */
function addressesFor(url: string, defaultMode: string | undefined): string[] {
  const parameters = new URLSearchParams(url.split('?').slice(1).join('?'));
  const having = (...additions: string[]): string[] =>
    additions.map((addition) => `${url}${url.includes('?') ? '&' : '?'}${addition}`);
  const authority = parameters.get('sslrootcert');
  if (authority === 'system') return having(`sslrootcert=&${VERIFIED}`);
  if (!parameters.has('sslmode') && OTHER_TLS_PARAMETERS.some((name) => parameters.has(name))) return [url];
  switch (parameters.get('sslmode') || defaultMode || 'prefer') {
    case 'disable':
      return having(PLAIN);
    case 'allow':
      return having(...(authority ? [SIGNED] : [PLAIN, ENCRYPTED]));
    case 'prefer':
      return having(...(authority ? [SIGNED] : [ENCRYPTED, PLAIN]));
    case 'require':
      return having(authority ? SIGNED : ENCRYPTED);
    case 'no-verify':
      return having('uselibpqcompat=false&sslmode=no-verify');
    case 'verify-ca':
      // Anyone can get a certificate from a public authority, so with those the name is checked too.
      return having(authority ? SIGNED : VERIFIED);
    case 'verify-full':
      return having(VERIFIED);
    default:
      throw new Error('its sslmode is not one of disable, allow, prefer, require, verify-ca and verify-full');
  }
}

const wantsOtherTransport = (error: Error & { code?: string }): boolean =>
  error.code === NO_HBA_ENTRY || /does not support SSL|(SSL|TLS) .*required/i.test(error.message);

/** Connects on first use. Once a connection has been made, all later ones are made the same way. */
export function openPool(url: string, settings: pg.PoolConfig): PostgresPool {
  function poolFor(connectionString: string): pg.Pool {
    const pool = new pg.Pool({ application_name: 'driftwatch', ...settings, connectionString });
    // A lost connection fails the query that is using it. Without listeners it would also end the process.
    return pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  }
  let pools: pg.Pool[] = [];
  let working: pg.Pool | undefined;
  return {
    async connect() {
      if (pools.length === 0) pools = addressesFor(url, process.env.PGSSLMODE).map(poolFor);
      let failure: unknown;
      for (const pool of working ? [working] : pools) {
        try {
          const client = await pool.connect();
          working = pool;
          return client;
        } catch (error) {
          if (!wantsOtherTransport(error as Error)) throw error;
          failure = error;
        }
      }
      throw failure;
    },
    end: async () => void (await Promise.all(pools.map((pool) => pool.end()))),
  };
}
