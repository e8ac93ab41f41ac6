import { execFileSync, spawn } from 'node:child_process';
import { createHmac, pbkdf2Sync, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../support/postgres-server.js';

const PLUGINS = ['memory', 'password-authenticators'];

/** TRINO_PREFIX, or the conda environment that puts trino-server on PATH. */
function installation() {
  const onPath = process.env.PATH.split(path.delimiter).find((bin) => fs.existsSync(path.join(bin, 'trino-server')));
  const prefix = process.env.TRINO_PREFIX || (onPath && path.dirname(onPath));
  if (!prefix) throw new Error("Install conda-forge's trino-server, and put it on PATH or set TRINO_PREFIX.");
  return { java: path.join(prefix, 'bin/java'), home: path.join(prefix, 'opt/trino-server') };
}

const properties = (settings) =>
  Object.entries(settings)
    .map(([key, value]) => `${key}=${value}\n`)
    .join('');

function startNode(folder, settings) {
  const { java, home } = installation();
  for (const part of ['plugin', 'etc/catalog']) fs.mkdirSync(path.join(folder, part), { recursive: true });
  for (const plugin of PLUGINS) fs.symlinkSync(path.join(home, 'plugin', plugin), path.join(folder, 'plugin', plugin));
  fs.writeFileSync(path.join(folder, 'etc/catalog/memory.properties'), 'connector.name=memory\n');
  const rules = { system_session_properties: [{ user: 'restricted', allow: false }, { allow: true }] };
  fs.writeFileSync(path.join(folder, 'etc/rules.json'), JSON.stringify(rules));
  const accessControl = { 'access-control.name': 'file', 'security.config-file': 'etc/rules.json' };
  fs.writeFileSync(path.join(folder, 'etc/access-control.properties'), properties(accessControl));
  const node = { 'node.environment': 'test', 'node.bind-ip': '127.0.0.1', 'node.internal-address': '127.0.0.1' };
  fs.writeFileSync(path.join(folder, 'etc/config.properties'), properties({ ...node, ...settings }));
  const log = fs.openSync(path.join(folder, 'log'), 'w');
  const flags = [
    '-Xmx1G',
    '-XX:+UseG1GC',
    '-XX:TieredStopAtLevel=1',
    '-Djdk.attach.allowAttachSelf=true',
    '-Dconfig=etc/config.properties',
  ];
  const child = spawn(java, [...flags, '-cp', path.join(home, 'lib/*'), 'io.trino.server.TrinoServer'], {
    cwd: folder,
    stdio: ['ignore', log, log],
  });
  return { child, exited: once(child, 'exit'), log: () => fs.readFileSync(path.join(folder, 'log'), 'utf8') };
}

/** Logins on the TLS port: a password file, and tokens signed with a shared key. */
function logins(folder) {
  const [key, ca, pem, passwords, authenticator, signingKey] = [
    'key',
    'ca',
    'server.pem',
    'passwords',
    'password.properties',
    'signing',
  ].map((file) => path.join(folder, file));
  const subject = ['-subj', '/CN=127.0.0.1', '-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', ca, ...subject], {
    stdio: 'ignore',
  });
  fs.writeFileSync(pem, fs.readFileSync(key, 'utf8') + fs.readFileSync(ca, 'utf8'));
  const [password, salt, secret] = [`p@ss/${randomBytes(6).toString('hex')}`, randomBytes(16), randomBytes(33)];
  fs.writeFileSync(
    passwords,
    `reader:1000:${salt.toString('hex')}:${pbkdf2Sync(password, salt, 1000, 64, 'sha1').toString('hex')}\n`,
  );
  fs.writeFileSync(
    authenticator,
    properties({ 'password-authenticator.name': 'file', 'file.password-file': passwords }),
  );
  fs.writeFileSync(signingKey, secret.toString('base64'));
  const claims = [{ alg: 'HS256' }, { sub: 'bearer' }]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  return {
    ca,
    password,
    token: `${claims}.${createHmac('sha256', secret).update(claims).digest('base64url')}`,
    settings: {
      'http-server.https.enabled': true,
      'http-server.https.keystore.path': pem,
      'http-server.authentication.type': 'PASSWORD,JWT',
      'http-server.authentication.jwt.key-file': signingKey,
      'http-server.authentication.allow-insecure-over-http': true,
      'password-authenticator.config-files': authenticator,
    },
  };
}

/** A server on loopback. With `workers`, the coordinator leaves all the reading to them. */
export async function startTrino(folder, workers) {
  const [port, tlsPort] = [await freePort(), await freePort()];
  const { settings, ...login } = logins(folder);
  const shared = {
    'discovery.uri': `http://127.0.0.1:${port}`,
    'internal-communication.shared-secret': randomBytes(32).toString('hex'),
  };
  const own = {
    coordinator: true,
    'node-scheduler.include-coordinator': workers === 0,
    'http-server.http.port': port,
    'http-server.https.port': tlsPort,
  };
  const nodes = [startNode(path.join(folder, 'coordinator'), { ...shared, ...settings, ...own })];
  for (let worker = 0; worker < workers; worker++)
    nodes.push(
      startNode(path.join(folder, `worker${worker}`), {
        ...shared,
        coordinator: false,
        'http-server.http.port': await freePort(),
      }),
    );
  async function stop() {
    for (const { child } of nodes) child.kill('SIGKILL');
    await Promise.all(nodes.map(({ exited }) => exited));
  }
  const failed = () => nodes.find(({ child }) => child.exitCode !== null);
  try {
    const deadline = Date.now() + 240_000;
    while (!failed() && !nodes.every(({ log }) => log().includes('SERVER STARTED'))) {
      if (Date.now() > deadline) throw new Error('Trino did not start in four minutes.');
      await sleep(500);
    }
    if (failed()) throw new Error(`Trino did not start:\n${failed().log().slice(-3000)}`);
  } catch (error) {
    await stop();
    throw error;
  }
  return { port, tlsPort, ...login, stop };
}
