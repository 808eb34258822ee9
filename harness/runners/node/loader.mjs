// Node imports a reporter, and importing CommonJS first compiles a lexer, which every run would pay for.
import { createRequire } from 'node:module';

export default createRequire(import.meta.url)('./reporter.cjs');
