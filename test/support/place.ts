import { project } from './project';

/** Every made-up password, key and token of a state server holds this. */
export const SECRET = 'made-up-secret';

/** Where a backend can keep states, with none there yet. */
export interface Place {
  type: string;
  settings: Record<string, unknown>;
  env: Record<string, string>;
}

const argumentsOf = (settings: object) =>
  Object.entries(settings)
    .map(([name, value]) => `${name} = ${JSON.stringify(value)}\n`)
    .join('');

export const backendBlock = ({ type, settings }: Place, more: object = {}) =>
  `terraform {\n backend "${type}" {\n${argumentsOf({ ...settings, ...more })}}\n}\n`;

export const remoteState = ({ type, settings }: Place) =>
  `data "terraform_remote_state" "it" {\n backend = "${type}"\n config = {\n${argumentsOf(settings)}}\n}\n`;

/** A root with one resource, and with a home of its own, so that none of the developer's logins is found. */
export function rootAt(place: Place, settings: object = {}, env: Record<string, string | undefined> = {}) {
  const files = { 'backend.tf': backendBlock(place, settings), 'main.tf': 'resource "terraform_data" "one" {}' };
  const made = project(files, { ...place.env, ...env });
  made.env.HOME = made.folder;
  return made;
}
