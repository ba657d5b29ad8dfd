import { verifySignature } from './signature';

// Made by GnuPG with a DSA key of 1024 bits and SHA-1, since the library makes neither.
const KEY = `-----BEGIN PGP PUBLIC KEY BLOCK-----

mQGiBGsz4/cRBAC1JvHZKWaKkkviDMyXchxe+6fiPdFuj+ClqnWhHwbNarbiH9vW
+iVQpn7L0twU/TLKO+4b8NltMz+LehWedvx6dESlpbClWoKOJlzhBr8QKz/6DxvB
+ukDX0SqLXhl6+FCVzDGlbMEXG4qmgvW2Z9mfnL+GS9YGOvAC9KvBtpXJwCg6iw2
+PxxP+GtkPUi6pVXl0vA++sD/R4bW+gsKVu9rMXsh04jgr3DpXO5FS66C5vsz6Im
4QGg9of0ujHtQLos7sYZ5gkJHdqjWoA7Q21FicIjQRUpICS6jNGkeO54zLfTwTA7
Vx0YBzoq9cgN5pV7QuWLYDhC9ra79yJukdTJnIZDrLtJSzWlk94bQRjeaaAWPONi
yAW9A/9HX20sBvH51cK5ySYWuQPd618keHdS2oYY6Mst80qPYXvYPeVnaGbQJ4w2
Vuz5VTbKTsmsalFo3w2k9bzBmIPKvLkZBg1OFaxqu5TqOexKCrw/2WZwQVl7bvK8
4fqE34QnkrMKYI80HEziVzhxaqRZqXS3gcBl/klZqEIBkr4i/LQDb2xkiHgEExEC
ADgWIQRK624wvJIm2UoSFsrkFyZaRgxmrQUCazPj9wIbAwULCQgHAgYVCgkICwIE
FgIDAQIeAQIXgAAKCRDkFyZaRgxmrRbWAJ9QbGfLLfpxu9HWaNi9+xqkEGqB2ACg
tclPLgt679MmfT0kjtvjl4qS1Zg=
=z6TA
-----END PGP PUBLIC KEY BLOCK-----`;
const SIGNATURE = Buffer.from(
  'iF0EABECAB0WIQRK624wvJIm2UoSFsrkFyZaRgxmrQUCazPj+AAKCRDkFyZaRgxmrVnkAKDYef9OfxBSjgr7CF94hYUhSpfJdACg5+vLZFvnDmtgxLXl0U25R9jri0I=',
  'base64',
);

test('an old DSA signature vouches for its own checksums, and for no others', async () => {
  const verify = (sums: string) => verifySignature(new Uint8Array(Buffer.from(sums)), new Uint8Array(SIGNATURE), [KEY]);
  expect(await verify('sums\n')).toBe('E417265A460C66AD');
  await expect(verify('other\n')).rejects.toThrow('does not fit any key');
});
