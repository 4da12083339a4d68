// The addon is native, so a .vsix is for one platform.

import { createVSIX } from '@vscode/vsce';

await createVSIX({
  packagePath: 'agentscroll-example.vsix',
  target: `${process.platform}-${process.arch}`,
  allowMissingRepository: true,
  skipLicense: true,
});
