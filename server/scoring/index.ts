export * from './digest.ts';
export * from './effects.ts';
export * from './receipts.ts';
export * from './recipes.ts';
