package vouchdriver;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.StandardLocation;

/**
 * Hides the files of the source path that declare no class. A module-info.java would shut out the probes and the
 * libraries, and a package-info.java often needs annotations that nothing else does.
 */
final class ClassSources extends ForwardingJavaFileManager<JavaFileManager> {
    ClassSources(JavaFileManager files) {
        super(files);
    }

    @Override
    public JavaFileObject getJavaFileForInput(Location location, String name, JavaFileObject.Kind kind)
            throws IOException {
        boolean isHidden = location == StandardLocation.SOURCE_PATH && name.endsWith("-info");
        return isHidden ? null : super.getJavaFileForInput(location, name, kind);
    }

    @Override
    public Iterable<JavaFileObject> list(Location location, String pkg, Set<JavaFileObject.Kind> kinds, boolean recurse)
            throws IOException {
        Iterable<JavaFileObject> all = super.list(location, pkg, kinds, recurse);
        if (location != StandardLocation.SOURCE_PATH) {
            return all;
        }
        List<JavaFileObject> shown = new ArrayList<>();
        for (JavaFileObject file : all) {
            if (!file.getName().endsWith("-info.java")) {
                shown.add(file);
            }
        }
        return shown;
    }
}
