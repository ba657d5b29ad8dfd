// What every AWS resource type shares: id, region, timeouts, tags, made-up names, and the meaning of "not found".
import { durationFault } from '../../language/values/time';
import type { Draft } from '../native/draft';
import { block, string, type Fields, type Found, type Planned, type Stored } from '../native/fields';
import { resource, type Operation, type ResourceDefinition } from '../native/resource';
import { invalid } from '../native/validate';
import type { Adoption, Intent, Occupant, ResourceType } from '../provider';
import { isRecent, notSeen } from './adoption';
import { regionIn } from './arn';
import { Aws, type Connected, type Timeouts } from './context';
import { REGION, fixed, regionFault } from './fields';
import { prefixOf, uniqueName, type Naming } from './naming';
import { AwsError, DENIED, failedWith, unless } from './session/errors';
import type { Command, Service } from './session/service';
import { allTags, sortOutTags, tagChanges, tagFields, type Tags } from './tags';

const id = fixed();
const region = string().optional().computed('fixed').forcesReplacement().check(regionFault);

/** A type's fields with the common ones. `region` exists only in a regional service, and tags only with `tags`. */
export type WithCommon<F extends Fields> = F & { id: typeof id; region: typeof region } & typeof tagFields;

interface Tagging<Values> {
  /** Leave it out if the type's own `read` gives all of the object's tags, as `tags_all`. */
  read?(object: Values, aws: Aws): Promise<Tags>;
  /** Leave these two out if the type's own `update` sends the tags. */
  add?(object: Values, tags: Tags): Command<unknown>;
  remove?(object: Values, keys: string[]): Command<unknown>;
}

type Inherited<F extends Fields> = Omit<
  ResourceDefinition<F, Aws>,
  'schema' | 'create' | 'update' | 'delete' | 'emptyIsAbsent' | 'occupant'
>;

/**
 * "Not found" from `read` means gone, from `delete` done, and from `adopt` absent. After `create` and `update` the
 * object is read, until it shows, for whatever is still unknown. Without `import`, the import ID is the `id`.
 */
interface AwsResourceDefinition<F extends Fields, All extends Fields = WithCommon<F>> extends Inherited<All> {
  readonly service: Service;
  /** It may have its own `id`, where that can change. */
  readonly schema: F;
  readonly timeouts?: Timeouts;
  readonly naming?: Naming<Planned<All>>;
  /** `create` sends `planned.tags_all` itself. Later changes go through these, before `update` runs. */
  readonly tags?: Tagging<Stored<All>>;
  /**
   * The object that has the planned name, with what `read` needs to find it. A create that would take it over must have
   * this. Without `adopt`, it also finds what an unanswered create has made under a name that was free.
   */
  occupant?(planned: Planned<All>, aws: Aws): Promise<(Found<All> & Partial<Occupant>) | undefined>;
  /** Gives the `id` at least, which is saved at once. If more follows the first call, save the `id` before it. */
  create(planned: Planned<All>, aws: Aws, operation: Operation<All>): Promise<Found<All>>;
  /** `create` gives every result, and the official provider reads nothing after it, so that read may be refused. */
  readonly isToldByCreate?: boolean;
  update?(planned: Planned<All>, prior: Stored<All>, aws: Aws, operation: Operation<All>): Promise<Found<All> | void>;
  delete?(prior: Stored<All>, aws: Aws, operation: Operation<All>): Promise<unknown>;
}

// The wrapper itself sees only the common fields.
type Common = WithCommon<Record<never, never>>;
type Definition = AwsResourceDefinition<Fields, Common>;
type Texts = Record<string, string | undefined>;

function schemaOf({ service, schema, tags, timeouts }: Definition): Common {
  const durations = Object.keys(timeouts ?? {}).map((name) => [name, string().optional().check(durationFault)]);
  return {
    id,
    ...(!service.isGlobal && { region }),
    ...(tags && tagFields),
    ...(timeouts && { timeouts: block(Object.fromEntries(durations), 'single') }),
    ...schema,
  } as Common;
}

function nameArguments({ naming }: Definition): [name: string, prefix: string] {
  const argument = naming?.argument ?? 'name';
  return [argument, `${argument}_prefix`];
}

function madeUpName(definition: Definition, planned: Planned<Common>, intent: Intent): Texts {
  const { naming } = definition;
  const [name, prefix] = nameArguments(definition);
  const given = planned as unknown as Texts;
  if (!naming || given[name]) return {};
  const start = given[prefix] || (naming.defaultPrefix ?? 'terraform-');
  return { [name]: uniqueName(start, intent) + (naming.ending?.(planned) ?? ''), [prefix]: start };
}

function planCommon(definition: Definition, draft: Draft<Common>, { session, tagSettings }: Connected): void {
  const { prior } = draft;
  const followsProvider = !definition.service.isGlobal && draft.configValue('region').kind === 'null';
  // Only a new object goes where the provider points. One that exists stays where it is.
  if (followsProvider && !prior) draft.set({ region: session.region });
  if (definition.tags) {
    const all = allTags(draft.configValue('tags'), tagSettings);
    const staysAbsent = prior && !prior.tags_all && all.kind === 'map' && all.entries.size === 0;
    if (!staysAbsent) draft.setValue('tags_all', all);
  }
  if (definition.naming) {
    // An empty name or prefix is as good as none.
    const names = nameArguments(definition) as 'id'[];
    for (const name of names.filter((each) => draft.config[each] === '')) {
      if (prior) draft.set({ [name]: prior[name] });
      else draft.setUnknown(name);
    }
    const name = draft.config[names[0]!];
    if (!prior && name) draft.set({ [names[1]!]: prefixOf(name) });
  }
}

export function awsResource<F extends Fields>(typed: AwsResourceDefinition<F>): ResourceType {
  const definition = typed as unknown as Definition;
  const { service, tags, naming, timeouts } = definition;
  const schema = schemaOf(definition);

  const [nameArgument, prefixArgument] = nameArguments(definition);

  function awsFor(connected: Connected, { region, arn, id } = connected.occasion.values as Texts): Aws {
    // A state from before `region` existed tells it by the object's ARN alone.
    return new Aws(connected, service, timeouts, region || regionIn(arn) || regionIn(id));
  }

  const read: NonNullable<ResourceDefinition<Common, Connected>['read']> = async (prior, connected, notes) => {
    const aws = awsFor(connected);
    // Just after an import, the ARN that a tag call may need is not known.
    const early = 'arn' in schema && !(prior as unknown as Texts).arn ? undefined : tags?.read?.(prior, aws);
    // If the object is gone, it does not matter how the tag call ends.
    early?.catch(() => {});
    const found = await unless(service.notFound, definition.read!(prior, aws, notes));
    if (!found) return undefined;
    const current = { ...prior, ...found } as Stored<Common>;
    const remote = tags?.read ? await unless(service.notFound, early ?? tags.read(current, aws)) : current.tags_all;
    if (tags?.read && !remote) return undefined;
    const texts = current as unknown as Texts;
    return {
      ...found,
      ...(!service.isGlobal && { region: aws.region }),
      ...(tags && sortOutTags(remote ?? {}, prior, connected.tagSettings)),
      ...(naming && { [prefixArgument]: texts[prefixArgument] ?? prefixOf(texts[nameArgument] ?? '') }),
    };
  };

  async function readBack(values: object, connected: Connected, operation: Operation<Common>): Promise<Found<Common>> {
    if (!definition.read) return values;
    const aws = awsFor(connected);
    const probe = async (): Promise<Found<Common> | undefined> =>
      definition.read!(values as Stored<Common>, aws, operation);
    return { ...values, ...(await aws.waitUntil('the object to show in reads', probe)) };
  }

  async function occupant(planned: Planned<Common>, connected: Connected): Promise<Occupant | 'absent' | undefined> {
    if (naming && !(planned as unknown as Texts)[nameArgument]) return 'absent';
    const aws = awsFor(connected);
    const look = unless(service.notFound, definition.occupant!(planned, aws)).then(
      (each) => each ?? ('absent' as const),
    );
    const found = await unless(DENIED, look);
    if (typeof found !== 'object') return found;
    const place = aws.region === connected.session.region ? '' : `@${aws.region}`;
    return { importId: (found.importId ?? found.id!) + place, differs: found.differs };
  }

  async function adoptOccupant(planned: Planned<Common>, aws: Aws, intent: Intent): Promise<Adoption<Found<Common>>> {
    if (!definition.occupant) return undefined;
    // In any other case the create can be sent again, since it looks first and refuses what it finds.
    const found = intent.wasFree ? await definition.occupant(planned, aws) : undefined;
    if (!found || found.differs) return 'absent';
    // With neither an age nor contents to go by, anyone may have taken the name in the time since.
    const isMadeUp = (planned as unknown as Texts)[nameArgument]?.includes(uniqueName('', intent));
    return found.differs === false || isMadeUp || isRecent(intent) ? found : undefined;
  }

  async function adopt(planned: Planned<Common>, aws: Aws, intent: Intent): Promise<Adoption<Found<Common>>> {
    const name = madeUpName(definition, planned, intent);
    // A made-up name holds a part of the intent's token, so nothing else had it, and the next create has another.
    const isMadeUp = Object.keys(name).length > 0;
    const look = async (): Promise<Adoption<Found<Common>>> =>
      (definition.adopt ?? adoptOccupant)({ ...planned, ...name }, aws, {
        ...intent,
        wasFree: intent.wasFree || isMadeUp,
      });
    const found = await look().catch((error: unknown) => {
      if (failedWith(error, service.notFound)) return 'absent' as const;
      throw error;
    });
    if (typeof found === 'object') return { ...name, ...found };
    return found && isMadeUp ? notSeen(intent) : found;
  }

  return resource<Common, Connected>({
    ...definition,
    schema,
    emptyIsAbsent: true,
    read: definition.read && read,
    adopt: (planned, connected, intent) => adopt(planned, awsFor(connected), intent),
    occupant: definition.occupant && occupant,
    plan(draft, connected, notes) {
      planCommon(definition, draft, connected);
      return definition.plan?.(draft, awsFor(connected), notes);
    },
    validate(values) {
      const texts = values as Texts;
      if (!naming || !texts[nameArgument] || !texts[prefixArgument]) return definition.validate?.(values) ?? [];
      return [invalid([prefixArgument], `cannot be set together with ${nameArgument}`)];
    },
    async create(given, connected, operation) {
      const aws = awsFor(connected);
      const name = madeUpName(definition, given, operation);
      const save = (values: Found<Common>): Promise<void> => operation.save({ ...name, ...values });
      const planned = { ...given, ...name };
      const made = await definition.create(planned, aws, { ...operation, save }).catch(async (error: unknown) => {
        const inDoubt = error instanceof AwsError && error.mayHaveTakenEffect;
        const ours = inDoubt ? await adopt(given, aws, operation).catch(() => undefined) : undefined;
        if (typeof ours === 'object') await save(ours);
        throw error;
      });
      if (definition.read) await save(made);
      const values = { ...planned, ...made };
      return (await unless(definition.isToldByCreate ? DENIED : {}, readBack(values, connected, operation))) ?? values;
    },
    async update(planned, prior, connected, operation) {
      const aws = awsFor(connected);
      if (tags) {
        await operation.step(['tags', 'tags_all'], async () => {
          const { added, removed } = tagChanges(prior.tags_all, planned.tags_all);
          if (tags.remove && removed.length > 0) await aws.send(tags.remove(prior, removed));
          if (tags.add && Object.keys(added).length > 0) await aws.send(tags.add(prior, added));
        });
      }
      if (!definition.update) return {};
      const changed = await definition.update(planned, prior, aws, operation);
      const known = Object.entries(planned).filter(([, value]) => value !== undefined);
      const values = { ...prior, ...Object.fromEntries(known), ...changed };
      return operation.leavesUnknowns ? readBack(values, connected, operation) : values;
    },
    delete:
      definition.delete &&
      (async (prior, connected, operation) => {
        await unless(service.notFound, definition.delete!(prior, awsFor(connected), operation));
      }),
    import:
      definition.read &&
      (async (given, connected) => {
        const [, id = given, region] = (!service.isGlobal && given.match(`^(.+)@(${REGION.source})$`)) || [];
        const aws = awsFor(connected, { region, id });
        return { id, region: aws.region, ...(await definition.import?.(id, aws)) };
      }),
  });
}
