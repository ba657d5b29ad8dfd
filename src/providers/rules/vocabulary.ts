// The words in which a row states facts about a type. A row that names an attribute which the type lacks is void.
import { LOCAL_FILE } from '../provider';
import type { PlainObject } from '../schema';

/**
 * An attribute, or a place inside one: `bucket`, `metadata.0.name`. A `*` stands for each element, as in `roles.*`, and
 * gives one name for each. Null reads as empty text, and a number or a bool as its text.
 */
export type Place = string;

/** Text that is worked out from places, once all of them are known. Places with a `*` must share their list. */
export interface Reading {
  readonly places: readonly Place[];
  /** Nothing where these values name no such object. */
  readonly read: (...texts: string[]) => string | undefined;
  /** What it gives is a path on this machine, from the root module's folder. */
  readonly isPath?: boolean;
}

/** A remote object. Two names are equal if their kinds and their parts are. */
export interface Name {
  /** The type that stands for such an object. */
  readonly kind: string;
  readonly parts: readonly Part[];
}

/**
 * One part of a name. Where it tells another object, write it as that object's `Name`: it is then the same whether a
 * block gives the text, or refers to an ID that is not known yet.
 */
export type Part = Place | Reading | Name;

/** The object of a type whose own `name` has these parts, in this order. A name whose parts are all empty is none. */
export const named = (kind: string, ...parts: Part[]): Name => ({ kind, parts });

/** `named`, as it reads best after `livesIn`. */
export const parent = named;

/** For a part that has several spellings, such as a name or an ARN, or that names an object only in some cases. */
export const from = (places: Place | readonly Place[], read: Reading['read']): Reading => ({
  places: [places].flat(),
  read,
});

export const caseless = (place: Place): Reading => from(place, (text) => text.toLowerCase());

/** What follows the last `/`: the name in a URL, or in many an ARN. */
export const lastSegment = (place: Place): Reading => from(place, (text) => text.split('/').at(-1));

/** The name of an object of which there is one in each scope, such as an account's password policy. */
export const ONLY: readonly Part[] = [from([], () => 'only')];

export const localFile = (place: Place): Name => named(LOCAL_FILE, { ...from(place, (path) => path), isPath: true });

/** Members of a setting that holds many, such as a role's attached policies. */
export interface Members {
  /** A `Reading` where an argument chooses the setting, as the `type` of a security group's rule does. */
  readonly setting: string | Reading;
  /** What tells one member from another. Without it, a member has no name, and no list is taken to include it. */
  readonly key: readonly Part[];
}

export const members = (setting: string | Reading, ...key: Part[]): Members => ({ setting, key });

/** A way to compare texts. Two are the same if their canonical forms are, so a form must keep all that could matter. */
export interface Meaning {
  /** Shown to the user, such as "same policy, reworded". */
  readonly rule: string;
  /** Gives text that it does not understand back as it is. */
  readonly canonical: (text: string, resource: PlainObject) => string;
}

export interface Rule {
  /**
   * What names the remote object, so that a delete never undoes a create, and two blocks for one object are seen. Give
   * the parts, or a `Name` if another type stands for the same objects, as with `aws_alb` and `aws_lb`. Use `id` where
   * the server chooses the name. The book's `scope` is added by itself.
   */
  readonly name?: readonly Part[] | Name;
  /** A create fails while an object of that name exists, where others overwrite it. */
  readonly refusesTakenName?: boolean;
  /** What takes this object with it when it is deleted, so that it is replaced too. The first one holds its setting. */
  readonly livesIn?: Name | readonly Name[];
  /**
   * The object is this one setting of its parent, whole: a write replaces all of it. That names it, so it needs no
   * `name`. A setting is a phrase for people, such as "policy", and is spelled the same in each row that means it.
   */
  readonly owns?: string;
  /** The object is one member of a setting of its parent. With a key, that names it, so it needs no `name`. */
  readonly addsTo?: Members;
  /**
   * By argument, the setting that it owns whole while it is set: the object's own, or its parent's if it has no `name`.
   * It is a rival of a type that `owns` the setting, and of one that `addsTo` it a member which it does not list.
   */
  readonly inline?: Readonly<Record<string, string | Members>>;
  /** Arguments that only steer a call, so that two blocks which differ in them are no rivals. */
  readonly steering?: readonly string[];
  /** Defaults of arguments that only steer a call. An import leaves them null, and an update would follow for nothing. */
  readonly onImport?: Readonly<Record<string, string | number | boolean>>;
  /** By argument, an object whose replacement or redirection undoes that argument alone, which is then written again. */
  readonly links?: Readonly<Record<string, Name>>;
  /** An update of one of these arguments puts something else behind its name, which matters to what `links` to it. */
  readonly redirectedBy?: readonly string[];
  /** Results that show what lives in it, and so change when that is written: a role's attached policies. */
  readonly mirrors?: readonly string[];
  /** Objects that it does not live in, and whose `mirrors` show it all the same: a NAT gateway's address. */
  readonly shownIn?: readonly Name[];
  /** By argument, how its text is compared. It is needed only where the provider takes a rewording for a change. */
  readonly compare?: Readonly<Record<string, Meaning>>;
  /**
   * The arguments that name a local file, whose new contents are a change. Beside each are the arguments that hold a
   * hash of the file, and decide in its place while one is set. The last that holds a checksum tells what is there.
   */
  readonly files?: Readonly<Record<string, readonly string[]>>;
  /**
   * The results that change when someone overwrites contents which a refresh does not read back. Such a change is
   * always shown. Beside each are the arguments to write again, of which those count that are set and not ignored.
   */
  readonly witnesses?: Readonly<Record<string, readonly string[]>>;
  /** By result, the map argument whose entries it repeats, so that a secret among them is hidden there too. */
  readonly copies?: Readonly<Record<string, string>>;
}

/** An object with this name, whose create fails while the name is taken. */
export const unique = (...name: Part[]): Rule => ({ name, refusesTakenName: true });

export interface DataRule {
  /** All results follow from the arguments, with no look at any object. It is read as soon as they are known. */
  readonly pure?: boolean;
  /** These results follow from the arguments: no update of what it reads changes them, so they stay known. */
  readonly follows?: readonly string[];
}

export type Rows = Readonly<Record<string, Rule>>;
export type DataRows = Readonly<Record<string, DataRule>>;

/** All that is known of one provider's types. */
export interface Book {
  readonly resources?: Rows;
  readonly dataSources?: DataRows;
  /** Holds for each type that has the attributes which it names. */
  readonly everyType?: Pick<Rule, 'copies'>;
  /** An argument within which names hold, such as a region. It is part of each name, but for the kinds in `except`. */
  readonly scope?: { readonly argument: string; readonly except?: RegExp };
  /** Its objects exist in the state or on this machine alone, so a create that was cut off can be sent again. */
  readonly isSelfContained?: boolean;
}
