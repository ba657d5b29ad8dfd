// A resource type, with what its row adds.
import { resolve } from 'node:path';
import { sameValue } from '../../language/values/equal';
import { childAt } from '../../language/values/path';
import {
  mapChildren,
  mark,
  nullValue,
  sequenceValue,
  stringValue,
  typeOf,
  elementTypeOf,
  isSequence,
  type Value,
} from '../../language/values/value';
import type { Workdir } from '../../workdir';
import { isEmpty } from '../native/equivalence';
import { toPlainObject } from '../native/plain';
import type { Call, JudgedEquivalent, PlanAnswer, PlanRequest, ResourceType, StandIn } from '../provider';
import { isArgument } from '../schema';
import { claimsOf } from './claims';
import { changedWitnesses, notesIn, planContents, withNotes } from './contents';
import {
  holderIn,
  known,
  nameIn,
  parentsIn,
  placesIn,
  spell,
  spellMembers,
  spellOwnName,
  spellSetting,
  type Speller,
} from './names';
import { importing } from './on-import';
import { localFile, type Book, type Rule } from './vocabulary';

export interface Setting {
  readonly book: Book;
  readonly workdir: Workdir;
  readonly isBinary: boolean;
}

const replacing = (value: Value, argument: string, part: Value): Value =>
  mapChildren(value, (each, name) => (name === argument ? part : each));

type Naming = 'kind' | 'remoteName' | 'parents' | 'shownIn' | 'links' | 'withoutLink' | 'covers' | 'claims';

function naming(name: string, rule: Rule, { schema }: ResourceType, setting: Setting): Pick<ResourceType, Naming> {
  const { book, workdir } = setting;
  const scoping = schema.attributes.get(book.scope?.argument ?? '');
  const scope = scoping && isArgument(scoping) ? book.scope : undefined;
  const locate = (path: string): string => resolve(workdir.folder, path);
  const speller = (value: Value, standIn?: StandIn): Speller => ({ value, scope, standIn, locate });
  const holder = holderIn(name, rule);
  const links = [
    ...Object.entries(rule.links ?? {}),
    ...Object.keys(rule.files ?? {}).map((argument) => [argument, localFile(argument)] as const),
  ];
  const covered = (value: Value): [string, readonly (string | undefined)[]][] =>
    Object.entries(rule.inline!).map(([argument, owned]) => [
      argument,
      typeof owned === 'string'
        ? [spellSetting(holder!, owned, speller(value))]
        : spellMembers(holder!, owned, speller(value)),
    ]);
  return {
    kind: nameIn(name, rule)?.kind,
    remoteName: (value, standIn) => spellOwnName(name, rule, speller(value, standIn)),
    parents: (value) => parentsIn(rule).flatMap((each) => known(spell(each, speller(value)))),
    shownIn: (value) => (rule.shownIn ?? []).flatMap((each) => known(spell(each, speller(value)))),
    links: (value) =>
      Object.fromEntries(links.map(([argument, linked]) => [argument, known(spell(linked, speller(value)))])),
    withoutLink(value, argument, linked) {
      const [list, link] = [childAt(value, argument)!, rule.links?.[argument]];
      if (!link || !isSequence(list) || !placesIn(link).includes(`${argument}.*`)) return undefined;
      const holding = (items: readonly Value[]): Value =>
        replacing(value, argument, sequenceValue(list.kind, elementTypeOf(list), items));
      const others = list.items.filter((item) => !spell(link, speller(holding([item]))).includes(linked));
      return others.length < list.items.length ? holding(others) : undefined;
    },
    covers: rule.inline && holder && ((value) => Object.fromEntries(covered(value))),
    claims: (value, config, standIn) => claimsOf(name, rule, schema, config, speller(value, standIn)),
  };
}

export function ruledResourceType(name: string, rule: Rule, type: ResourceType, setting: Setting): ResourceType {
  const { schema } = type;
  const covering = Object.keys(rule.inline ?? {});
  const renewable = [rule.links, rule.files].flatMap((each) => Object.keys(each ?? {}));
  renewable.push(...Object.values(rule.witnesses ?? {}).flat());

  /** `next`, with the prior text put back wherever the two mean the same. */
  function keepingMeaning(prior: Value | undefined, next: Value, judged: JudgedEquivalent[] = []): Value {
    if (!prior || !rule.compare) return next;
    return mapChildren(next, (part, key) => {
      const [meaning, before] = [rule.compare![key], childAt(prior, key)!];
      if (!meaning || part.kind !== 'string' || before.kind !== 'string' || part.value === before.value) return part;
      const resource = toPlainObject(prior, schema);
      if (meaning.canonical(before.value, resource) !== meaning.canonical(part.value, resource)) return part;
      judged.push({ path: [key], rule: meaning.rule });
      return mark(before, part.marks);
    });
  }

  /** A binary writes only what differs, so it is shown a prior object without the arguments that are renewed. */
  async function forProvider<Request extends PlanRequest>(
    request: Request,
    call: Call,
    judged?: JudgedEquivalent[],
  ): Promise<Request> {
    const { prior, renewed } = request;
    if (!prior || request.config.kind === 'null') return request;
    const config = keepingMeaning(prior.value, request.config, judged);
    const hidden = (setting.isBinary ? renewed : []).filter((key) => {
      const part = childAt(prior.value, key)!;
      return renewable.includes(key) && (part.kind === 'null' || sameValue(part, childAt(config, key)!));
    });
    const showing = (instead: (part: Value, key: string) => Value): Request => {
      const value = mapChildren(prior.value, (part, key) =>
        hidden.includes(String(key)) ? instead(part, String(key)) : part,
      );
      return { ...request, config, prior: { ...prior, value } };
    };
    const without = showing((part) => nullValue(typeOf(part)));
    if (!hidden[0]) return without;
    // It may take a missing argument for that of an import, and plan no change. It is then shown another text.
    const { planned } = await type.plan(without, { ...call, warn: () => undefined });
    return showing((part, key) => {
      const given = childAt(config, key)!;
      const isPassedOver = given.kind === 'string' && childAt(planned.value, key)!.kind === 'null';
      return isPassedOver ? stringValue(`${given.value}.old`) : nullValue(typeOf(part));
    });
  }

  async function plan(request: PlanRequest, call: Call): Promise<PlanAnswer> {
    const { notes, renewals, digests, confirmed } = await planContents(rule, request, setting.workdir, call);
    const renewed = [...request.renewed, ...renewals.map(({ argument }) => argument)];
    const judged: JudgedEquivalent[] = [];
    const answer = await type.plan(await forProvider({ ...request, renewed }, call, judged), call);
    const isGiven = (each: string): boolean => !isEmpty(childAt(request.config, each)!, schema.attributes.get(each)!);
    const others = (answer.planned.configured ?? []).filter((each) => !covering.includes(each));
    const isForcing = (each: string): unknown =>
      schema.attributes.get(each)!.forcesReplacement && !answer.replaceBecause.some(([first]) => first === each);
    // A binary may have no update to record them with.
    const isOnlyNamed =
      !setting.isBinary && answer.replaceBecause.every(([first]) => confirmed.includes(String(first)));
    return {
      planned: withNotes({ ...answer.planned, configured: [...others, ...covering.filter(isGiven)] }, notes),
      replaceBecause: [
        ...(isOnlyNamed ? [] : answer.replaceBecause),
        ...(request.shown ? [] : renewed).filter(isForcing).map((each) => [each]),
      ],
      equivalences: [...judged, ...answer.equivalences],
      renewals,
      digests,
    };
  }

  const named: ResourceType = {
    ...type,
    ...naming(name, rule, type, setting),
    ...importing(rule, type),
    refusesTakenName: rule.refusesTakenName,
    redirectedBy: rule.redirectedBy,
    mirrors: rule.mirrors ?? [],
    isOverwritten: (before, after) => changedWitnesses(rule, before, after).length > 0,
  };
  if (!rule.compare && !covering[0] && !renewable[0]) return named;
  return {
    ...named,
    plan,
    needsRenewal: async (request) => (await planContents(rule, request, setting.workdir)).renewals.length > 0,
    async refresh(prior, call) {
      const answer = await type.refresh(prior, call);
      if (!answer) return undefined;
      const [equivalences, notes] = [[...answer.equivalences], notesIn(prior)];
      const value = keepingMeaning(prior.value, answer.current.value, equivalences);
      const overwritten = [...new Set([...notes.overwritten, ...changedWitnesses(rule, prior.value, value)])];
      const current = withNotes({ ...answer.current, value, configured: prior.configured }, { ...notes, overwritten });
      return { current, equivalences };
    },
    async apply(request, call) {
      const { prior, planned } = request;
      // Half an update may not have written the contents.
      const save: typeof request.save = (object) =>
        request.save(withNotes({ ...object, configured: (prior ?? planned)!.configured }, notesIn(prior ?? planned)));
      const result = await type.apply({ ...(await forProvider(request, call)), save }, call);
      return result && withNotes({ ...result, configured: planned!.configured }, notesIn(planned));
    },
  };
}
