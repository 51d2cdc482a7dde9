package node

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
)

// Each of these ends, or leaves something behind, in a way that could show in its next run.
var programsThatEnd = map[string]string{
	"an exit is not caught": `try { process.exit(3); } catch { console.log('caught'); }
		console.log('after');`,
	"an exit runs no finally block": `fs.writeFileSync('out', 'before');
		try { process.exit(2); } finally { fs.writeFileSync('out', 'after'); console.log('after'); }`,
	"an exit drops timers and promises": `setTimeout(() => fs.writeFileSync('out', 'timer'), 1);
		Promise.resolve().then(() => fs.writeFileSync('out', 'promise'));
		process.exit(4);`,
	"an exit after an await": `(async () => {
			await fs.promises.writeFile('out', 'x');
			try { process.exit(5); } finally { await fs.promises.rm('out'); }
		})();`,
	"an exit code":             `console.log(process.exitCode); process.exitCode = 6;`,
	"a listener for the exit":  `process.on('exit', (code) => { console.log(code); process.exitCode = 7; });`,
	"a listener that exits":    `process.on('exit', () => process.exit(8));`,
	"an error":                 `console.log('first'); throw new Error('no');`,
	"a rejection":              `Promise.reject(new Error('no')); setTimeout(() => console.log('late'), 5);`,
	"an error that is handled": `process.on('uncaughtException', () => console.log('seen')); throw new Error('no');`,
	"an exit starts no other program": `fs.writeFileSync('out', 'x');
		try { process.exit(2); } finally { require('child_process').execSync('rm out'); }`,
	"the console's state": `console.group('g'); console.count('n');`,
	"a patched module": `const write = fs.writeFileSync;
		fs.writeFileSync = (name, text) => write(name, text + '!');
		fs.writeFileSync('out', 'x');`,
	"a global":           `count = typeof count === 'undefined' ? 1 : count + 1; console.log(count);`,
	"a patched built-in": `const { log } = console; console.log = (x) => log('>', x); console.log(1);`,
	"a property that is fixed": `Object.defineProperty(Array.prototype, 'sum', { value: () => 1 });
		console.log([].sum());`,
	"a module with a state": `console.log(require('./counter')());`,
	"a variable":            `console.log(process.env.SEEN); process.env.SEEN = '1';`,
	"the whole input":       `console.log(fs.readFileSync(0, 'utf8'));`,
	"the input as a stream": `const lines = require('readline').createInterface({ input: process.stdin });
		lines.on('line', console.log);`,
	"an exit while it is read": `process.stdin.on('data', (data) => {
			console.log(String(data));
			process.exit(9);
		});`,
	"a stream that is not ended": `fs.createWriteStream('out').write('x');`,
}

func TestEveryRunOfAProgramIsLikeThatInANewProcess(t *testing.T) {
	t.Parallel()
	const stdin = "a\nb\n"
	for name, code := range programsThatEnd {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			project := files{
				"a.js":       "const fs = require('fs');\n" + code,
				"counter.js": "let n = 0;\nmodule.exports = () => ++n;\n",
			}
			want := runInNode(t, project, stdin)
			executor := startSide(t, project, lang.Side{File: "a.js", Mode: lang.RunProgram, IsMeasured: true})
			for range 3 {
				in := protocol.ProgramInput(stdin)
				in.World.Files = map[string]string{}
				o := observe(t, executor, in, "")
				written := ""
				for _, effect := range o.Effects {
					if effect.Name == "out" {
						written = string(effect.Data)
					}
				}
				expect(t, fmt.Sprintf("%q %d %q", o.Stdout(), o.Status, written), want)
			}
		})
	}
}

// runInNode returns what a.js prints without vouch, its status, and what it leaves in the file out.
func runInNode(t *testing.T, project files, stdin string) string {
	dir := t.TempDir()
	for name, text := range project {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	var stdout bytes.Buffer
	command := exec.CommandContext(t.Context(), program, "a.js")
	command.Dir = dir
	command.Stdin = strings.NewReader(stdin)
	command.Stdout = &stdout
	_ = command.Run() // its status is compared
	written, _ := os.ReadFile(filepath.Join(dir, "out"))
	return fmt.Sprintf("%q %d %q", stdout.String(), command.ProcessState.ExitCode(), written)
}

func TestProgramThatExitsKeepsItsProcess(t *testing.T) {
	t.Parallel()
	project := files{"a.js": "process.exit(1);\n"}
	executor := startSide(t, project, lang.Side{File: "a.js", Mode: lang.RunProgram, IsMeasured: true})
	observe(t, executor, protocol.ProgramInput(""), "")
	const newProcess = 100
	if o := observe(t, executor, protocol.ProgramInput(""), ""); o.Work >= newProcess || o.Status != 1 {
		t.Errorf("the run has cost %v, and ended with %d", o.Work, o.Status)
	}
}
