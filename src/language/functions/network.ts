import { cached } from '../../maps';
import { STRING, listOf } from '../values/types';
import { define, refuse, type Family, type Parameter } from './define';
import { bigInteger, integer, repeated, string } from './parameters';

interface Network {
  readonly first: bigint;
  /** The bits of an address, and how many of them the prefix fixes. */
  readonly width: number;
  readonly length: number;
}

const addresses = (): typeof import('ipaddr.js') => require('ipaddr.js') as typeof import('ipaddr.js');

const sizeOf = (width: number, length: number): bigint => 1n << BigInt(width - length);

const parsed = new Map<string, Network>();

/** One prefix is usually carved up by many instances. */
const parseNetwork = (text: string): Network => cached(parsed, text, readNetwork);

function readNetwork(text: string): Network {
  const invalid = (): never => refuse(`${JSON.stringify(text)} is not a prefix such as 10.0.0.0/16 or fd00::/56`, 0);
  const [, written = '', prefix] = /^([\da-fA-F:.]+)\/(\d+)$/.exec(text) ?? invalid();
  // Terraform reads 010 as ten, where the library would read it as octal.
  const address = written.replace(/\b0+(?=[\da-fA-F])/g, '');
  const { IPv4, IPv6, parse } = addresses();
  if (!IPv4.isValidFourPartDecimal(address) && !IPv6.isValid(address)) invalid();
  // The library takes ::1.2.3.4 for ::ffff:1.2.3.4.
  const bytes = Buffer.from(parse(address.replace(/^::(?=\d+\.)/, '0::')).toByteArray());
  const [width, length] = [bytes.length * 8, Number(prefix)];
  if (length > width) invalid();
  const first = BigInt(`0x${bytes.toString('hex')}`) & -sizeOf(width, length);
  return { first, width, length };
}

const isMapped = (address: bigint): boolean => address >> 32n === 0xffffn;

function formatAddress(address: bigint, width: number): string {
  if (isMapped(address)) return formatAddress(BigInt.asUintN(32, address), 32);
  if (width === 32) return [24, 16, 8, 0].map((shift) => (Number(address) >>> shift) & 255).join('.');
  const bytes = Buffer.from(address.toString(16).padStart(width / 4, '0'), 'hex');
  return addresses()
    .fromByteArray([...bytes])
    .toString();
}

function formatNetwork({ first, width, length }: Network): string {
  return `${formatAddress(first, width)}/${isMapped(first) ? length - 96 : length}`;
}

function extendedLength({ width, length }: Network, bits: number, index: number): number {
  if (bits < 0) refuse('the number of new bits must not be negative', index);
  return length + bits <= width
    ? length + bits
    : refuse(`a /${length} prefix has no room for ${bits} more bits`, index);
}

function host({ first, width, length }: Network, number: bigint): string {
  const size = sizeOf(width, length);
  if (number >= size || number < -size) refuse(`a /${length} prefix has no host number ${number}`, 1);
  return formatAddress(first + (number < 0n ? size + number : number), width);
}

function subnet(parent: Network, bits: number, number: bigint): string {
  const length = extendedLength(parent, bits, 1);
  if (number < 0n || number >> BigInt(bits) > 0n) refuse(`${bits} new bits give no subnet number ${number}`, 2);
  return formatNetwork({ ...parent, first: parent.first + number * sizeOf(parent.width, length), length });
}

function subnets(parent: Network, extensions: number[]): string[] {
  const end = parent.first + sizeOf(parent.width, parent.length);
  let free = parent.first;
  return extensions.map((bits, at) => {
    if (bits < 1 || bits > 32) refuse('the number of new bits must be from 1 to 32', at + 1);
    const length = extendedLength(parent, bits, at + 1);
    const size = sizeOf(parent.width, length);
    const first = (free + size - 1n) & -size;
    free = first + size;
    if (free > end) refuse(`${formatNetwork(parent)} has no room left for a /${length} subnet`, at + 1);
    return formatNetwork({ ...parent, first, length });
  });
}

const network: Parameter<Network> = { ...string, read: (value, index) => parseNetwork(string.read(value, index)) };

export const networkFunctions: Family = {
  cidrhost: define([network, bigInteger], STRING, host),
  cidrnetmask: define([network], STRING, ({ width, length }) =>
    width === 32 ? formatAddress(sizeOf(32, 0) - sizeOf(32, length), 32) : refuse('only IPv4 has netmasks', 0),
  ),
  cidrsubnet: define([network, integer, bigInteger], STRING, subnet),
  cidrsubnets: define([network, repeated(integer)], listOf(STRING), subnets),
};
