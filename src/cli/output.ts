import { fstatSync, writeFileSync } from 'node:fs';

/** Standard output or standard error. A write that fails is remembered, so that it cannot end an apply halfway. */
export class Output {
  /** Why some text was lost. A reader that has gone, as `head` does, has lost nothing that it wanted. */
  failure: string | undefined;
  private hasReader = true;
  private readonly send: (text: string, done?: () => void) => void;

  constructor(private readonly stream: NodeJS.WriteStream & { fd: number }) {
    stream.on('error', (thrown) => this.note(thrown));
    const write = stream.write.bind(stream);
    // To a file, the stream writes once and does not look how much of it went.
    this.send = fstatSync(stream.fd).isFile()
      ? (text) => writeFileSync(stream.fd, text)
      : (text, done) => write(text, done);
  }

  private note(thrown: unknown): void {
    const { code, message } = thrown as NodeJS.ErrnoException;
    this.hasReader &&= code !== 'EPIPE';
    if (this.hasReader) this.failure ??= message;
  }

  write(text: string): void {
    try {
      this.send(text);
    } catch (thrown) {
      this.note(thrown);
    }
  }

  /** Resolves once all that was written has left the process, or has failed to. */
  async flush(): Promise<void> {
    if (this.stream.writableLength > 0) await new Promise<void>((resolve) => this.send('', resolve));
    await new Promise(setImmediate);
  }
}
