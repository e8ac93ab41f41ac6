await import('./speed/new-week.js');
await import('./speed/interfaces.js');
