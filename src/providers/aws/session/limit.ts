import pLimit from 'p-limit';

const MOST_IN_FLIGHT = 40;

/** Bounds the calls in flight to one service. The bound halves when AWS throttles, and creeps back while it does not. */
export class AdaptiveLimit {
  private bound = MOST_IN_FLIGHT;
  /** Goes up with each cut, so that calls that were sent together cut the bound once. */
  private generation = 0;
  private readonly queue = pLimit(MOST_IN_FLIGHT);

  run<T>(work: () => Promise<T>, isThrottling: (error: unknown) => boolean): Promise<T> {
    return this.queue(async () => {
      const { generation } = this;
      try {
        const result = await work();
        this.bound = Math.min(MOST_IN_FLIGHT, this.bound + 1 / this.bound);
        return result;
      } catch (error) {
        if (generation === this.generation && isThrottling(error)) {
          this.bound = Math.max(1, this.bound / 2);
          this.generation++;
        }
        throw error;
      } finally {
        this.queue.concurrency = Math.floor(this.bound);
      }
    });
  }
}
