// The addresses of providers.
import type { ModuleNode } from '../../config/model';
import { impliedSource } from '../../config/terraform-block';

export const PROVIDER_ADDRESS = /^(.*)provider\["([^"]+)"\](\..+)?$/;

/** OpenTofu writes its own registry's name for the same providers. */
export const sameRegistry = (address: string): string =>
  address.replace('registry.opentofu.org/', 'registry.terraform.io/');

export const sourceIn = (address: string): string => PROVIDER_ADDRESS.exec(sameRegistry(address))?.[2] ?? address;

export const sourceOf = ({ module }: ModuleNode, name: string): string =>
  sameRegistry(module.requiredProviders.get(name)?.source ?? impliedSource(name));
