const steps: (() => unknown)[] = [];
const runAll = () => Promise.all(steps.splice(0).map((step) => step()));

if ('afterAll' in globalThis) afterAll(runAll);
else process.on('exit', runAll);

/** Runs the step after the last test of the file, or when a script exits. */
export const atEnd = (step: () => unknown) => void steps.push(step);
