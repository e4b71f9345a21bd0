import type { ComponentChildren, JSX } from 'preact';

interface CardProps {
  title: string;
  note?: string;
  size?: 'half' | 'full';
  children: ComponentChildren;
}

export function Card({ title, note, size, children }: CardProps): JSX.Element {
  return (
    <section class={`card status-card ${size ?? ''}`} aria-label={title}>
      <h2>
        {title} {note && <small>{note}</small>}
      </h2>
      {children}
    </section>
  );
}

interface TableProps {
  headings: string[];
  /** The first cell names its row. */
  rows: string[][];
  whenEmpty?: string;
}

export function Table({ headings, rows, whenEmpty }: TableProps): JSX.Element {
  if (rows.length === 0) return <p class="muted">{whenEmpty}</p>;
  return (
    <table>
      <Headings titles={headings} />
      <tbody>
        {rows.map(([name, ...cells]) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            {cells.map((cell, column) => (
              <td key={column}>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Headings({ titles }: { titles: string[] }): JSX.Element {
  return (
    <thead>
      <tr>
        {titles.map((title) => (
          <th key={title} scope="col">
            {title}
          </th>
        ))}
      </tr>
    </thead>
  );
}
