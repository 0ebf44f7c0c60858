// Saves what a route answers as a file.
import { request } from './api.js';
import { message } from './clock.js';
import { perform } from './dialog.js';
import { button, complaint, element, paragraph } from './dom.js';

export function save(blob, fileName) {
  const href = URL.createObjectURL(blob);
  element('a', { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A link could not carry the token, so the file is fetched and then saved. */
export const download = (label, fileName, route, query) =>
  button(label, fileName, (event) =>
    perform(
      {
        title: `Download ${fileName}`,
        run: () =>
          request(route, query).then(
            (blob) => (save(blob, fileName), paragraph('It is among your downloads.')),
            (failure) => complaint('It could not be read: ', message(failure.message), '.'),
          ),
      },
      event.currentTarget,
    ),
  );

export const CSV = { format: 'csv', locale: navigator.language };
