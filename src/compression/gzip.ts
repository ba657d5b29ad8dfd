import { Deflater } from './deflate';

const HEADER = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];

/** A stream of RFC 1952, with the bytes that Go writes by default. */
export function gzipStream(emit: (bytes: Buffer) => void): Pick<Deflater, 'write' | 'flush' | 'end'> {
  const { crc32 } = require('node:zlib') as typeof import('node:zlib');
  const deflater = new Deflater(6, emit);
  let [crc, size] = [0, 0];
  emit(Buffer.from(HEADER));
  return {
    write(bytes) {
      crc = crc32(bytes, crc);
      size += bytes.length;
      deflater.write(bytes);
    },
    flush: () => deflater.flush(),
    end() {
      deflater.end();
      const trailer = Buffer.alloc(8);
      trailer.writeUInt32LE(crc);
      trailer.writeUInt32LE(size >>> 0, 4);
      emit(trailer);
    },
  };
}
