import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import icon from '../shared/icon.svg';
import { UnsavedNotice } from './editor/unsaved-notice.js';
import { hashOf, type Params, useRoute } from './route.js';
import { NotLiveBadge } from './session/following.js';
import { SignOut } from './session/sign-out.js';
import type { Viewer } from './session/use-session.js';
import { TABS } from './tabs.js';
import { RecheckNotice } from './ui/recheck.js';
import { Toasts } from './ui/toast.js';

export function Shell({ viewer }: { viewer: Viewer }): JSX.Element {
  const route = useRoute();
  const tabs = TABS.filter((tab) => viewer.role === 'ADMIN' || !tab.adminsOnly);
  const current = TABS.find((tab) => tab.name === route.tab);
  const visited = useRef(new Map<string, Params>()).current;
  visited.set(route.tab, route.params);

  useEffect(() => {
    document.title = current ? `${current.title} · Breakwater` : 'Breakwater';
  }, [current]);

  return (
    <div class="shell">
      <header class="top-bar">
        <span class="brand">
          <img src={icon} alt="" /> Breakwater
        </span>
        <nav aria-label="Console">
          {tabs.map((tab) => (
            <a
              key={tab.name}
              href={hashOf(tab.name, tab.name === 'shops' && tab !== current ? visited.get(tab.name) : {})}
              aria-current={tab === current ? 'page' : undefined}
            >
              {tab.title}
            </a>
          ))}
        </nav>
        <div class="row viewer">
          <NotLiveBadge />
          <span class="clipped" title={viewer.name}>
            {viewer.name}
          </span>
          <span class="badge">{viewer.role === 'ADMIN' ? 'Admin' : 'Editor'}</span>
          <SignOut />
        </div>
      </header>
      <UnsavedNotice
        open={route.tab === 'shops' ? route.params.shop : undefined}
        params={visited.get('shops')}
      />
      <RecheckNotice />
      <main>
        {tabs
          .filter((tab) => tab === current || (tab.staysOpen && visited.has(tab.name)))
          .map((tab) => (
            <div key={tab.name} class="tab" hidden={tab !== current}>
              <tab.Content params={visited.get(tab.name) ?? {}} viewer={viewer} />
            </div>
          ))}
        {!current && <p class="empty">There is no such page.</p>}
        {current && !tabs.includes(current) && <p class="empty">This page is for admins.</p>}
      </main>
      <Toasts />
    </div>
  );
}
