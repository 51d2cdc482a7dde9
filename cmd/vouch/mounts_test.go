package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vouch/shell/sandbox/sandboxtest"
)

func pemFile(kind, body string) string {
	return "-----BEGIN " + kind + "-----\n" + body + "\n-----END " + kind + "-----\n"
}

const sitePackages = ".venv/lib/python3.12/site-packages/"

// withoutOverlays puts a bubblewrap on PATH that lacks overlays, as versions before 0.11 do.
func (w world) withoutOverlays() {
	const script = "#!/bin/sh\nfor a; do [ \"$a\" != --overlay-src ] || exit 1; done\nexec '%s' \"$@\"\n"
	bin := sandboxtest.Dir(w.t, files{"bwrap": fmt.Sprintf(script, must(exec.LookPath("bwrap")))})
	mustSucceed(os.Chmod(filepath.Join(bin, "bwrap"), 0o755))
	w.Env = append(w.Env, "PATH="+bin+":"+os.Getenv("PATH"))
}

func TestSecretsInDependencyFoldersAreHidden(t *testing.T) {
	t.Parallel()
	project := files{
		".venv/.env":                                "walrus",
		".venv/server.pem":                          pemFile("PRIVATE KEY", "walrus"),
		"node_modules/.npmrc":                       "walrus",
		"node_modules/x/.npmrc":                     "walrus",
		"node_modules/x/.aws/config":                "walrus",
		"node_modules/x/deploy.pem":                 pemFile("RSA PRIVATE KEY", "walrus"),
		"node_modules/test/.env":                    "walrus",
		"web/node_modules/@scope/y/.env.production": "walrus",
		sitePackages + "pkg/secrets.yaml":           "walrus",
		sitePackages + "pkg-1.dist-info/RECORD":     "pkg/ca.key,,\npkg/data/secret.json,,\n",
	}
	for i := range 300 {
		project[fmt.Sprintf("node_modules/p%d/.npmrc", i)] = "walrus"
	}
	needed := files{
		sitePackages + "certifi/cacert.pem":      pemFile("CERTIFICATE", "needed"),
		sitePackages + "pkg/ca.key":              pemFile("PRIVATE KEY", "needed"),
		sitePackages + "pkg/data/secret.json":    "needed",
		"node_modules/sdk/apis/secrets.json":     "needed",
		"node_modules/sdk/secrets/schema.json":   "needed",
		"node_modules/x/.environment.js":         "needed",
		"node_modules/x/test/fixtures/.env":      "needed",
		"node_modules/@scope/secrets/index.json": "needed",
	}
	maps.Copy(project, needed)
	for name, hasOverlays := range map[string]bool{"with overlays": true, "without overlays": false} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, project)
			if !hasOverlays {
				w.withoutOverlays()
			}
			output := w.shellOutput(`grep -rs walrus . || true; cat .venv/.env || true
				grep -rls needed * .venv | LC_ALL=C sort`)
			contains(t, output, strings.Join(slices.Sorted(maps.Keys(needed)), "\n"))
			notContains(t, output, "walrus")
		})
	}
}

func TestChecksCannotReadSecretsInDependencyFolders(t *testing.T) {
	check := testCheck("cat node_modules/x/.npmrc node_modules/x/a; grep -q a a.txt")
	project := files{
		".vouch.toml":           check,
		"a.txt":                 "a\n",
		"node_modules/x/.npmrc": "walrus\n",
		"node_modules/x/a":      "seen\n",
	}
	w := newWorld(t, project, writeStep("a.txt", "b\n"), done, done, done)
	w.vouchJSON(wantFailed, "run", "change it")
	contains(t, w.lastMessage(2), "seen")
	w.expectNotSent("walrus")
}

func TestSecretsInFoldersThatCommandsMayReadAreHidden(t *testing.T) {
	shared := files{
		"notes.txt":      "needed\n",
		"ca.pem":         pemFile("CERTIFICATE", "needed"),
		"named/.env":     "needed\n",
		".env":           "walrus\n",
		"tests/.env":     "walrus\n",
		"values/current": "walrus\n",
		".ssh/config":    "walrus\n",
		".ssh/work":      "walrus\n",
	}
	// More than a sandbox could hide one by one.
	for i := range 3100 {
		shared[fmt.Sprintf("tenants/t%d.env", i)] = "walrus\n"
	}
	shared["tenants/README"] = ""
	dir := sandboxtest.Dir(t, shared)
	mustSucceed(os.Symlink("values/current", filepath.Join(dir, "prod.env")))
	w := newWorld(t, files{"a.txt": "a\n"})
	w.Configure(fmt.Sprintf("sandbox.read = [%q, %q]", dir, dir+"/named/.env"))
	output := w.shellOutput("cd " + dir + "; grep -Rs . . | LC_ALL=C sort")
	contains(t, output, "./ca.pem:needed\n", "./named/.env:needed\n", "./notes.txt:needed\n")
	w.expectNotSent("walrus")
}

func TestIncludedFileIsReadableInAMountedFolder(t *testing.T) {
	w := newWorld(t, files{".gitignore": "data\n", "data/test.env": "needed\n", "data/prod.env": "walrus\n"})
	w.Configure(fmt.Sprintf("sandbox.read = [%q]\nshadow.include = ['data/test.env']", w.Path("data")))
	equal(t, w.shellOutput("ls -1 data; grep -rsh . data || true"), "prod.env\ntest.env\nneeded\n")
}
