// Serves ~/latest.copilotmd as ccreq:latest.copilotmd.

const fs = require('node:fs');
const os = require('node:os');
const vscode = require('vscode');

exports.activate = () => {
  const file = `${os.homedir()}/latest.copilotmd`;
  const changed = new vscode.EventEmitter();
  fs.watchFile(file, { interval: 200 }, () =>
    changed.fire(vscode.Uri.parse('ccreq:latest.copilotmd')),
  );
  vscode.workspace.registerTextDocumentContentProvider('ccreq', {
    onDidChange: changed.event,
    provideTextDocumentContent: () => fs.readFileSync(file, 'utf8'),
  });
};
