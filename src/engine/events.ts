import type { Value } from '../language/values/value';

export interface Activity {
  /** An address, with its deposed key if it has one. */
  readonly subject: string;
  readonly action: 'refresh' | 'import' | 'read' | 'create' | 'update' | 'delete' | 'forget';
}

/** All that the engine has to say while it runs. `id` keeps its marks. */
export type Event =
  /** A refresh that will start when its turn comes. */
  | { readonly kind: 'queued'; readonly activity: Activity }
  | { readonly kind: 'started'; readonly activity: Activity; readonly id: Value | undefined }
  | { readonly kind: 'finished'; readonly activity: Activity; readonly id: Value | undefined }
  | { readonly kind: 'failed'; readonly activity: Activity }
  /** An update whose unknown values turned out unchanged. */
  | { readonly kind: 'skipped'; readonly activity: Activity }
  /** Its line is safe to show. */
  | { readonly kind: 'provisioner'; readonly subject: string; readonly type: string; readonly line: string };

/** Runs one call between the events that tell of it. */
export async function announced<T>(
  { emit }: { emit(event: Event): void },
  activity: Activity,
  id: Value | undefined,
  call: () => Promise<T>,
  idAfter: (result: T) => Value | undefined = () => undefined,
): Promise<T> {
  emit({ kind: 'started', activity, id });
  try {
    const result = await call();
    emit({ kind: 'finished', activity, id: idAfter(result) });
    return result;
  } catch (thrown) {
    emit({ kind: 'failed', activity });
    throw thrown;
  }
}
