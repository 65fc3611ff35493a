export const THEMES = ['system', 'light', 'dark'] as const;

export const theme = $state({ name: localStorage.getItem('theme') ?? 'system' });

export function chooseTheme(name: string): void {
  theme.name = name;
  localStorage.setItem('theme', name);
}
