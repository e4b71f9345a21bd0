import type { JSX } from 'preact';
import { RevertDocument } from '../history/history.generated.js';
import { Author, useLastRevision } from '../history/last-revision.js';
import { ErrorNotice } from '../ui/error-notice.js';
import { useAction } from '../ui/use-action.js';
import { write } from '../ui/write.js';
import type { Draft } from './draft.js';
import { createCopy, explainFailure } from './save.js';
import type { Editor } from './use-editor.js';

export function DeletedNotice({ id, editor }: { id: string; editor: Editor }): JSX.Element {
  const { draft } = editor;
  const last = useLastRevision(id);
  const deletion = last?.kind === 'DELETED' ? last : undefined;
  const { run, error } = useAction((work: () => Promise<unknown>) => work());
  const saveAsNew = async (sent: Draft): Promise<void> =>
    editor.settle(sent, await createCopy(sent).catch((failure) => Promise.reject(explainFailure(failure))));

  return (
    <div class="notice warn stack" role="alert">
      <p>
        {draft || deletion ? 'This shop has been deleted' : 'There is no such shop'}
        {deletion && <Author revision={deletion} />}. {draft && 'What you typed is still here.'}
      </p>
      <div class="row">
        {deletion && (
          <button type="button" onClick={() => run(() => write(RevertDocument, { revisionId: deletion.id }))}>
            Bring it back
          </button>
        )}
        {draft && (
          <button type="button" onClick={() => run(() => saveAsNew(draft))}>
            Save as a new shop
          </button>
        )}
      </div>
      <ErrorNotice error={error} />
    </div>
  );
}
