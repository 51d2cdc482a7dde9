package java

// This file shortens the restarts of a service with an archive of the classes that it loads, which a JVM maps into
// memory. Only a run can tell which those are. So each process lists its classes until one has served a request,
// and the archive is made from that list before the next start.

import (
	"bytes"
	"context"
	"path"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/workspace"
)

// withClassArchive is withTemporaryFolder for the JVM $1 of a service whose serviceFolder is $0.
const withClassArchive = `java=$1
shift
archive="-XX:DumpLoadedClassList=$0/loaded"
[ -e "$0/classes.jsa" ] && archive="-XX:SharedArchiveFile=$0/classes.jsa"
exec "$java" "-Djava.io.tmpdir=$TMPDIR" "$archive" "$@"`

// archiveScript makes the archive in the folder $0 for the class path $1. A JVM must never find half of one.
const archiveScript = `java -Xshare:dump -XX:+UseSerialGC -Xmx1g "-XX:SharedClassListFile=$0/wanted" \
	"-XX:SharedArchiveFile=$0/part.jsa" -cp "$1" && mv "$0/part.jsa" "$0/classes.jsa"`

// requestClass is loaded by the driver when it passes on its first request.
const requestClass = "vouchdriver/RoundTrip"

// An archivingExecutor runs a service, and makes its archive once that is possible.
type archivingExecutor struct {
	protocol.Executor

	workspace *workspace.Workspace
	classPath string
	hasTried  bool
}

func (e *archivingExecutor) Run(
	ctx context.Context, batch []protocol.Input, options protocol.Options,
) ([]protocol.Observation, error) {
	isStart := len(batch) > 0 && batch[0].World.Request == nil
	if isStart && !e.hasTried {
		if err := e.archive(ctx); err != nil {
			return nil, err
		}
	}
	return e.Executor.Run(ctx, batch, options)
}

// archive makes the archive if a process has served a request. If the JVM cannot make it, starts are only slower.
func (e *archivingExecutor) archive(ctx context.Context) error {
	list := e.workspace.Get(path.Join(serviceFolder, "loaded"))
	if !bytes.Contains(list, []byte(requestClass)) {
		return nil
	}
	e.hasTried = true
	wholeLines := list[:bytes.LastIndexByte(list, '\n')+1]
	if _, err := e.workspace.Put(path.Join(serviceFolder, "wanted"), wholeLines); err != nil {
		return err
	}
	argv := []string{"sh", "-c", archiveScript, e.workspace.Scratch(serviceFolder), e.classPath}
	_, err := e.workspace.Run(ctx, workspace.Command{Argv: argv, ReadOnly: true})
	return err
}
