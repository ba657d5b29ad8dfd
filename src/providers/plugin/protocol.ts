// The messages of Terraform's plugin protocols 5 and 6 that we use. The two differ in a few names, and in attributes.
import { parse, type Root } from 'protobufjs';
import { cached } from '../../maps';

export type Protocol = 5 | 6;

const definition = (protocol: Protocol): string => `
syntax = "proto3";
message Packed { bytes msgpack = 1; bytes json = 2; }
message Identity { Packed data = 1; }
message Step { oneof selector { string attribute = 1; string key = 2; int64 index = 3; } }
message Steps { repeated Step steps = 1; }
message Fault { int32 severity = 1; string summary = 2; string detail = 3; Steps path = 4; }
message Abilities { bool writeOnly = 2; }
message Instant { int64 seconds = 1; }

message Attribute {
  string name = 1; bytes type = 2; bool required = 4; bool optional = 5; bool computed = 6; bool sensitive = 7;
  string description = 3; bool isMarkdown = 8; bool deprecated = 9;
  ${protocol === 5 ? 'bool writeOnly = 10;' : 'Nested nested = 10; bool writeOnly = 11;'}
  string deprecationMessage = ${protocol === 5 ? 11 : 12};
}
message Nested { repeated Attribute attributes = 1; int32 nesting = 3; }
message Block {
  repeated Attribute attributes = 2; repeated NestedBlock blocks = 3;
  string description = 4; bool isMarkdown = 5; bool deprecated = 6; string deprecationMessage = 7;
}
message NestedBlock { string name = 1; Block block = 2; int32 nesting = 3; int64 minItems = 4; int64 maxItems = 5; }
message Schema { int64 version = 1; Block block = 2; }
message Parameter { string name = 1; bytes type = 2; bool takesNull = 3; string description = 5; }
message Returns { bytes type = 1; }
message Function {
  repeated Parameter parameters = 1; Parameter rest = 2; Returns returns = 3;
  string summary = 4; string description = 5; string deprecationMessage = 7;
}
message Capabilities { bool plansDeletes = 1; bool schemaOptional = 2; bool moves = 3; }
message IdentityAttribute { string name = 1; bytes type = 2; bool required = 3; bool optional = 4; string description = 5; }
message Identities { int64 version = 1; repeated IdentityAttribute attributes = 2; }

message Nothing {}
message Schemas {
  Schema provider = 1; map<string, Schema> managed = 2; map<string, Schema> data = 3; repeated Fault faults = 4;
  Schema meta = 5; Capabilities capabilities = 6; map<string, Function> functions = 7; map<string, Schema> ephemeral = 8;
}
message IdentitySchemas { map<string, Identities> identities = 1; repeated Fault faults = 2; }
message Faults { repeated Fault faults = 1; }
message ProviderConfig { Packed config = 1; }
message ProviderFaults { repeated Fault faults = 2; }
message Configure { string version = 1; Packed config = 2; Abilities abilities = 3; }
message TypeConfig { string type = 1; Packed config = 2; }
message ReadData { string type = 1; Packed config = 2; Packed meta = 3; }
message ResourceConfig { string type = 1; Packed config = 2; Abilities abilities = 3; }
message Raw { bytes json = 1; }
message Upgrade { string type = 1; int64 version = 2; Raw raw = 3; }
message State { Packed state = 1; repeated Fault faults = 2; }
message Read {
  string type = 1; Packed state = 2; bytes private = 3; Packed meta = 4; Abilities abilities = 5; Identity identity = 6;
}
message WasRead { Packed state = 1; repeated Fault faults = 2; bytes private = 3; Identity identity = 5; }
message Plan {
  string type = 1; Packed prior = 2; Packed state = 3; Packed config = 4; bytes private = 5; Packed meta = 6;
  Abilities abilities = 7; Identity identity = 8;
}
message Planned {
  Packed state = 1; repeated Steps replace = 2; bytes private = 3; repeated Fault faults = 4; bool isLegacy = 5;
    Identity identity = 7;
}
message Apply {
  string type = 1; Packed prior = 2; Packed state = 3; Packed config = 4; bytes private = 5; Packed meta = 6;
  Identity identity = 7;
}
message Applied { Packed state = 1; bytes private = 2; repeated Fault faults = 3; bool isLegacy = 4; Identity identity = 5; }
message Import { string type = 1; string id = 2; Abilities abilities = 3; Identity identity = 4; }
message Found { string type = 1; Packed state = 2; bytes private = 3; Identity identity = 4; }
message Imported { repeated Found found = 1; repeated Fault faults = 2; }
message Move {
  string source = 1; string sourceType = 2; int64 version = 3; Raw raw = 4; string type = 5; bytes private = 6;
  Raw rawIdentity = 7; int64 identityVersion = 8;
}
message Moved { Packed state = 1; repeated Fault faults = 2; bytes private = 3; Identity identity = 4; }
message Opened { repeated Fault faults = 1; Instant renewAt = 2; Packed state = 3; bytes private = 4; }
message Lease { string type = 1; bytes private = 2; }
message Renewed { repeated Fault faults = 1; Instant renewAt = 2; bytes private = 3; }
message Invocation { string name = 1; repeated Packed arguments = 2; }
message FunctionFault { string text = 1; }
message Returned { Packed state = 1; FunctionFault fault = 2; }
`;

/** For each call: its request, its answer, its name in protocol 6, and its name in protocol 5 if that differs. */
const METHODS = {
  schemas: ['Nothing', 'Schemas', 'GetProviderSchema', 'GetSchema'],
  identities: ['Nothing', 'IdentitySchemas', 'GetResourceIdentitySchemas'],
  validateProvider: ['ProviderConfig', 'ProviderFaults', 'ValidateProviderConfig', 'PrepareProviderConfig'],
  validateManaged: ['ResourceConfig', 'Faults', 'ValidateResourceConfig', 'ValidateResourceTypeConfig'],
  validateData: ['TypeConfig', 'Faults', 'ValidateDataResourceConfig', 'ValidateDataSourceConfig'],
  validateEphemeral: ['TypeConfig', 'Faults', 'ValidateEphemeralResourceConfig'],
  configure: ['Configure', 'Faults', 'ConfigureProvider', 'Configure'],
  upgrade: ['Upgrade', 'State', 'UpgradeResourceState'],
  read: ['Read', 'WasRead', 'ReadResource'],
  plan: ['Plan', 'Planned', 'PlanResourceChange'],
  apply: ['Apply', 'Applied', 'ApplyResourceChange'],
  import: ['Import', 'Imported', 'ImportResourceState'],
  move: ['Move', 'Moved', 'MoveResourceState'],
  readData: ['ReadData', 'State', 'ReadDataSource'],
  open: ['TypeConfig', 'Opened', 'OpenEphemeralResource'],
  renew: ['Lease', 'Renewed', 'RenewEphemeralResource'],
  close: ['Lease', 'Faults', 'CloseEphemeralResource'],
  call: ['Invocation', 'Returned', 'CallFunction'],
} as const;

export type Method = keyof typeof METHODS;

export interface Packed {
  readonly msgpack?: Uint8Array;
  readonly json?: Uint8Array;
}

export interface Steps {
  readonly steps?: readonly { attribute?: string; key?: string; index?: number }[];
}

interface Fault {
  /** 1 is an error, and 2 a warning. */
  readonly severity?: number;
  readonly summary?: string;
  readonly detail?: string;
  readonly path?: Steps;
}

/** The fields that answers have, other than those about schemas. A field that was not sent is absent. */
export interface Answer {
  readonly faults?: readonly Fault[];
  readonly state?: Packed;
  readonly private?: Uint8Array;
  readonly identity?: { readonly data?: Packed };
  readonly isLegacy?: boolean;
  readonly replace?: readonly Steps[];
  readonly found?: readonly (Answer & { readonly type: string })[];
  readonly renewAt?: { readonly seconds: number };
  readonly fault?: { readonly text?: string };
}

export interface Wire {
  readonly path: string;
  encode(request: object): Buffer;
  decode(bytes: Uint8Array): Answer;
}

const roots = new Map<Protocol, Root>();

export function wireFor(protocol: Protocol, method: Method): Wire {
  const root = cached(roots, protocol, () => parse(definition(protocol)).root);
  const [request, answer, name, olderName = name]: readonly string[] = METHODS[method];
  const [requestType, answerType] = [root.lookupType(request!), root.lookupType(answer!)];
  return {
    path: `/tfplugin${protocol}.Provider/${protocol === 5 ? olderName : name}`,
    encode: (message) => Buffer.from(requestType.encode(message).finish()),
    decode: (bytes) => answerType.toObject(answerType.decode(bytes), { longs: Number }),
  };
}
