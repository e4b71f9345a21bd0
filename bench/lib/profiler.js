// Loaded into a server. One SIGUSR2 starts a CPU profile, and the next writes it to the file in PROFILE.
import { writeFileSync } from 'node:fs';
import { Session } from 'node:inspector/promises';

const session = new Session();
const signalled = () => new Promise((resolve) => process.once('SIGUSR2', resolve));

signalled().then(async () => {
  const again = signalled();
  session.connect();
  await session.post('Profiler.enable');
  await session.post('Profiler.start');
  await again;
  const { profile } = await session.post('Profiler.stop');
  writeFileSync(process.env.PROFILE, JSON.stringify(profile));
  console.log('profile written');
});
