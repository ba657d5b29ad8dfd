// A provider that speaks plugin protocol 6, with nested attributes, and that fails on request: by its resource's name.
const { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } = require('node:fs');
const { once } = require('node:events');
const sshpk = require('sshpk');
const { dirname, join } = require('node:path');
const grpc = require('@grpc/grpc-js');
const { Packr } = require('msgpackr');
const { parse } = require('protobufjs');

const { root } = parse(`syntax = "proto3";
  message Value { bytes msgpack = 1; }
  message Step { string name = 1; }
  message Path { repeated Step steps = 1; }
  message Diagnostic { int32 severity = 1; string summary = 2; Path path = 4; }
  message Attribute { string name = 1; bytes type = 2; bool required = 4; bool optional = 5; bool computed = 6; Nested nested = 10; bool writeOnly = 11; }
  message Nested { repeated Attribute attributes = 1; int32 nesting = 3; }
  message Block { repeated Attribute attributes = 2; }
  message Schema { int64 version = 1; Block block = 2; }
  message Raw { bytes json = 1; }
  message Empty {}
  message Capabilities { bool planDestroy = 1; bool move = 3; }
  message GetProviderSchemaOut { Schema provider = 1; map<string, Schema> resources = 2; map<string, Schema> data = 3; Schema meta = 5; Capabilities capabilities = 6; }
  message ValidateResourceConfigOut { repeated Diagnostic diagnostics = 1; }
  message ConfigureProviderOut { repeated Diagnostic diagnostics = 1; }
  message ReadDataSourceIn { Value state = 2; Value meta = 3; }
  message ReadDataSourceOut { Value state = 1; }
  message MoveResourceStateIn { string provider = 1; string type = 2; Raw raw = 4; }
  message MoveResourceStateOut { Value state = 1; repeated Diagnostic diagnostics = 2; bytes private = 3; }
  message UpgradeResourceStateIn { int64 version = 2; Raw raw = 3; }
  message UpgradeResourceStateOut { Value state = 1; }
  message ReadResourceIn { Value state = 2; bytes private = 3; Value meta = 4; }
  message ReadResourceOut { Value state = 1; bytes private = 3; }
  message PlanResourceChangeIn { Value prior = 2; Value proposed = 3; Value config = 4; bytes private = 5; Value meta = 6; }
  message PlanResourceChangeOut { Value state = 1; repeated Path replace = 2; bytes private = 3; repeated Diagnostic diagnostics = 4; bool legacy = 5; }
  message ApplyResourceChangeIn { Value prior = 2; Value planned = 3; Value config = 4; bytes private = 5; Value meta = 6; }
  message ApplyResourceChangeOut { Value state = 1; bytes private = 2; repeated Diagnostic diagnostics = 3; bool legacy = 4; }`);

const packr = new Packr({ useRecords: false, variableMapSize: true });
const pack = (value) => ({ msgpack: Buffer.from(packr.pack(value)) });
const unpack = ({ msgpack }) => packr.unpack(msgpack);
const typed = (name, type, flags) => ({ name, type: Buffer.from(JSON.stringify(type)), ...flags });
const rule = [typed('port', 'number', { required: true }), typed('note', 'string', { optional: true, computed: true })];
const attributes = [
  typed('id', 'string', { computed: true }),
  typed('name', 'string', { required: true }),
  typed('key_wo', 'string', { optional: true, writeOnly: true }),
  { name: 'rules', optional: true, nested: { attributes: rule, nesting: 2 } },
];
const file = [typed('path', 'string', { required: true }), typed('content', 'string', { computed: true })];
const withNotes = (thing, note) => ({
  ...thing,
  rules: thing.rules?.map((each) => ({ ...each, note: each.note ?? note })) ?? null,
});

/** DEMO_PLAN, DEMO_APPLY and DEMO_READ hold JSON that overrides attributes of that answer. "?" stands for an unknown. */
const spoilt = (call, thing) => {
  const changes = Object.entries(JSON.parse(process.env[`DEMO_${call}`] ?? 'null') ?? {});
  if (!thing && changes.length === 0) return thing;
  return { ...thing, ...Object.fromEntries(changes.map(([name, value]) => [name, value === '?' ? undefined : value])) };
};
const legacy = Boolean(process.env.DEMO_LEGACY);

/** With DEMO_TREE, a thing is a folder in that one: a create overwrites, and a delete takes all inside. */
const folderOf = (thing) => process.env.DEMO_TREE && thing && join(process.env.DEMO_TREE, thing.name);

let [reading, most] = [0, 0];
let hear;
const heard = new Promise((resolve) => (hear = resolve));

const handlers = {
  GetProviderSchema: () => ({
    provider: { block: {} },
    resources: { demo_thing: { version: 1, block: { attributes } } },
    data: { demo_nothing: { block: {} }, demo_file: { block: { attributes: file } } },
    meta: { block: { attributes: [typed('label', 'string', { optional: true })] } },
    capabilities: { planDestroy: true, move: true },
  }),
  ValidateProviderConfig: () => ({}),
  // With DEMO_REFUSES, it finds a fault, though only once that file is there.
  async ValidateResourceConfig() {
    const { DEMO_REFUSES: awaited } = process.env;
    while (awaited && !existsSync(awaited)) await new Promise((resolve) => setTimeout(resolve, 20));
    return { diagnostics: awaited ? [{ severity: 1, summary: 'not like that' }] : [] };
  },
  ValidateDataResourceConfig: () => ({}),
  ReadDataSource(request) {
    const { path } = unpack(request.state);
    return path ? { state: pack({ path, content: readFileSync(path, 'utf8') }) } : request;
  },
  ConfigureProvider() {
    const needed = process.env.DEMO_NEEDS?.replace('file=', '');
    if (needed && !existsSync(needed)) return { diagnostics: [{ severity: 1, summary: 'no such file' }] };
    return { diagnostics: process.env.DEMO_WARNS ? [{ severity: 2, summary: 'old endpoint' }] : [] };
  },
  StopProvider: () => ({}),
  UpgradeResourceState({ raw }) {
    const { title, ...thing } = JSON.parse(String(raw.json).replace(/\d{16,}/g, '"$&"'));
    return { state: pack({ name: title, ...thing }) };
  },
  async ReadResource(request) {
    most = Math.max(most, ++reading);
    if (unpack(request.state).name === 'slow') await new Promise((resolve) => setTimeout(resolve, 1000));
    writeFileSync('most', String(most));
    reading--;
    const folder = folderOf(unpack(request.state));
    if (folder && !existsSync(folder)) return { state: pack(null) };
    return process.env.DEMO_READ ? { state: pack(spoilt('READ', unpack(request.state))) } : request;
  },
  MoveResourceState({ provider, type, raw }) {
    if (`${provider} ${type}` !== 'registry.terraform.io/hashicorp/null null_resource')
      return { diagnostics: [{ severity: 1, summary: 'not from that type' }] };
    const { triggers } = JSON.parse(raw.json);
    return {
      state: pack({ id: 'taken', name: triggers.name, key_wo: null, rules: null }),
      private: Buffer.from('moved'),
    };
  },
  PlanResourceChange({ prior, proposed, config, private: kept }) {
    const thing = unpack(proposed);
    if (!thing) {
      const severity = unpack(prior).name === 'guarded' ? 1 : 2;
      return { private: Buffer.from('doomed'), diagnostics: [{ severity, summary: 'think twice' }] };
    }
    return {
      state: pack(spoilt('PLAN', withNotes({ ...thing, id: thing.id ?? undefined }))),
      legacy,
      replace: ['name', ...(unpack(config).key_wo === 'new' ? ['key_wo'] : [])].map((name) => ({ steps: [{ name }] })),
      private: kept,
    };
  },
  async ApplyResourceChange({ prior, planned, config, private: kept }) {
    writeFileSync('private', Buffer.from(kept));
    writeFileSync('received', unpack(config)?.key_wo ?? '');
    const thing = unpack(planned);
    writeFileSync('plugin.pid', String(process.pid));
    const folder = folderOf(thing ?? unpack(prior));
    if (folder && !thing) rmSync(folder, { recursive: true, force: true });
    else if (folder && existsSync(dirname(folder))) mkdirSync(folder, { recursive: true });
    else if (folder) return { state: prior, diagnostics: [{ severity: 1, summary: 'no home' }] };
    if (thing?.name === 'crash')
      process.stderr.write('panic: on purpose\n\ngoroutine 1 [running]:\nmain.go:1\n', () => process.exit(2));
    if (thing?.name === 'loud') {
      const output = await heard;
      for (let count = 0; count < 100; count++) if (!output.write(Buffer.alloc(100_000))) await once(output, 'drain');
      writeFileSync('client', output.getAuthContext().sslPeerCertificate.subject.CN);
    }
    if (thing?.name === 'freeze') process.kill(process.pid, 'SIGSTOP');
    if (/crash|forever/.test(thing?.name)) await new Promise(() => undefined);
    const diagnostics =
      thing?.name === 'half' ? [{ severity: 1, summary: 'half done', path: { steps: [{ name: 'name' }] } }] : [];
    return {
      state: pack(spoilt('APPLY', thing && withNotes({ ...thing, id: `id-${thing.name}` }, 'filled'))),
      legacy,
      private: Buffer.from('kept'),
      diagnostics,
    };
  },
};

const server = new grpc.Server();
for (const [name, handle] of Object.entries(handlers)) {
  const [request, answer] = ['In', 'Out'].map((end) => root.lookup(name + end) ?? root.lookup('Empty'));
  const serve = async ({ request: given }, done) => {
    if (process.env.DEMO_LOG) appendFileSync(process.env.DEMO_LOG, `${name}\n`);
    if (given.meta) appendFileSync('labels', `${name} ${unpack(given.meta)?.label}\n`);
    done(null, await handle(given));
  };
  server.register(
    `/tfplugin6.Provider/${name}`,
    serve,
    (message) => Buffer.from(answer.encode(message).finish()),
    (bytes) => request.decode(bytes),
    'unary',
  );
}
const socket = join(process.env.PLUGIN_UNIX_SOCKET_DIR ?? process.cwd(), `demo-${process.pid}.sock`);
const asIs = (bytes) => bytes;
server.register('/plugin.GRPCStdio/StreamStdio', hear, asIs, asIs, 'serverStream');
const key = sshpk.generatePrivateKey('ecdsa');
const certificate = sshpk.createSelfSignedCertificate(sshpk.identityForHost('localhost'), key, {
  purposes: ['ca', 'serverAuth'],
});
const pair = { private_key: key.toBuffer('pem'), cert_chain: certificate.toBuffer('pem') };
server.bindAsync(
  `unix:${socket}`,
  grpc.ServerCredentials.createSsl(Buffer.from(process.env.PLUGIN_CLIENT_CERT), [pair], true),
  () => console.log(`1|6|unix|${socket}|grpc|${certificate.toBuffer('x509').toString('base64')}`),
);
