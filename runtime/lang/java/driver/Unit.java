package vouchdriver;

import com.sun.source.tree.ArrayAccessTree;
import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TypeCastTree;
import com.sun.source.tree.UnaryTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.ExecutableType;
import javax.lang.model.type.IntersectionType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Types;

/** A file that the compiler has analysed. It answers questions about the positions and the types of its trees. */
final class Unit {
    private static final Map<String, TypeKind> BOXES = Map.of(
        "java.lang.Boolean", TypeKind.BOOLEAN, "java.lang.Character", TypeKind.CHAR,
        "java.lang.Byte", TypeKind.BYTE, "java.lang.Short", TypeKind.SHORT,
        "java.lang.Integer", TypeKind.INT, "java.lang.Long", TypeKind.LONG,
        "java.lang.Float", TypeKind.FLOAT, "java.lang.Double", TypeKind.DOUBLE);

    /** The methods of Object that a functional interface may declare beside its own. */
    private static final Set<String> OBJECT_METHODS = Set.of("equals(java.lang.Object)", "hashCode()", "toString()");

    final CompilationUnitTree tree;

    /** The file's path, relative to the project. */
    final String file;

    final String source;

    private final JavacTask task;
    private final Trees trees;
    private final TreePath root;
    private final Map<Tree, Boolean> constants = new IdentityHashMap<>();

    Unit(JavacTask task, CompilationUnitTree tree, String file, String source) {
        this.task = task;
        this.tree = tree;
        this.file = file;
        this.source = source;
        trees = Trees.instance(task);
        root = new TreePath(tree);
    }

    int start(Tree node) {
        return (int) trees.getSourcePositions().getStartPosition(tree, node);
    }

    int end(Tree node) {
        return (int) trees.getSourcePositions().getEndPosition(tree, node);
    }

    /** Reports whether a tree is in the text, unlike those that the compiler adds, such as a default constructor. */
    boolean isWritten(Tree node) {
        return node != null && start(node) >= 0 && end(node) > start(node);
    }

    int lineAt(int offset) {
        return (int) tree.getLineMap().getLineNumber(Math.max(offset, 0));
    }

    String text(Tree node) {
        return isWritten(node) ? source.substring(start(node), end(node)) : "";
    }

    /** Returns what a tree declares or refers to, or null. */
    Element element(Tree node) {
        return trees.getElement(new TreePath(root, node));
    }

    TypeMirror type(Tree node) {
        TypeMirror type = trees.getTypeMirror(new TreePath(root, node));
        return type == null ? task.getTypes().getNoType(TypeKind.NONE) : type;
    }

    /** Returns the qualified name of a class or an interface, and "" for another type. */
    static String className(TypeMirror type) {
        if (type.getKind() != TypeKind.DECLARED) {
            return "";
        }
        return ((TypeElement) ((DeclaredType) type).asElement()).getQualifiedName().toString();
    }

    /** Returns the kind of a type, or of the primitive type that it is the box of. */
    static TypeKind unboxed(TypeMirror type) {
        return BOXES.getOrDefault(className(type), type.getKind());
    }

    static boolean isString(TypeMirror type) {
        return className(type).equals("java.lang.String");
    }

    static boolean isEnum(TypeMirror type) {
        return type.getKind() == TypeKind.DECLARED && ((DeclaredType) type).asElement().getKind() == ElementKind.ENUM;
    }

    /** Returns the word for a type in the names of probes, such as Int, or null if they have none for it. */
    static String word(TypeKind kind) {
        switch (kind) {
            case BOOLEAN:
                return "Boolean";
            case CHAR:
                return "Char";
            case INT:
                return "Int";
            case LONG:
                return "Long";
            case FLOAT:
                return "Float";
            case DOUBLE:
                return "Double";
            default:
                return null;
        }
    }

    /** Reports whether the project, a library or the platform has a class. */
    boolean hasClass(String className) {
        return task.getElements().getTypeElement(className) != null;
    }

    boolean isSubtype(TypeMirror type, String className) {
        Types types = task.getTypes();
        TypeMirror other = task.getElements().getTypeElement(className).asType();
        return type.getKind() == TypeKind.DECLARED && types.isSubtype(types.erasure(type), types.erasure(other));
    }

    /** Returns the type that a lambda returns, which is NONE if that is not known. */
    TypeMirror resultOf(LambdaExpressionTree lambda) {
        ExecutableType signature = signatureOf(lambda);
        return signature == null ? task.getTypes().getNoType(TypeKind.NONE) : signature.getReturnType();
    }

    /** Returns the type of the method that a lambda or a method reference implements, or null if it is not known. */
    ExecutableType signatureOf(Tree function) {
        TypeMirror type = type(function);
        if (type.getKind() == TypeKind.INTERSECTION) {
            for (TypeMirror bound : ((IntersectionType) type).getBounds()) {
                if (signatureOf(bound) != null) {
                    return signatureOf(bound);
                }
            }
        }
        return signatureOf(type);
    }

    private ExecutableType signatureOf(TypeMirror type) {
        if (type.getKind() == TypeKind.DECLARED) {
            DeclaredType target = (DeclaredType) type;
            TypeElement declaration = (TypeElement) target.asElement();
            for (ExecutableElement method : ElementFilter.methodsIn(task.getElements().getAllMembers(declaration))) {
                if (method.getModifiers().contains(Modifier.ABSTRACT) && !OBJECT_METHODS.contains(method.toString())) {
                    return (ExecutableType) task.getTypes().asMemberOf(target, method);
                }
            }
        }
        return null;
    }

    /** Reports whether a class is compiled from source, and so has probes of its own. */
    boolean isInProject(TypeElement type) {
        return trees.getTree(type) != null;
    }

    String packageOf(TypeElement type) {
        return task.getElements().getPackageOf(type).getQualifiedName().toString();
    }

    static Tree withoutParentheses(Tree node) {
        Tree inner = node;
        while (inner instanceof ParenthesizedTree) {
            inner = ((ParenthesizedTree) inner).getExpression();
        }
        return inner;
    }

    /** Reports whether a tree is a constant expression, as section 15.29 of the language's specification has it. */
    boolean isConstant(Tree node) {
        Boolean known = constants.get(node);
        if (known == null) {
            known = findIsConstant(withoutParentheses(node));
            constants.put(node, known);
        }
        return known;
    }

    private boolean findIsConstant(Tree node) {
        if (node instanceof UnaryTree) {
            return isConstant(((UnaryTree) node).getExpression());
        }
        if (node instanceof BinaryTree) {
            BinaryTree binary = (BinaryTree) node;
            return isConstant(binary.getRightOperand()) && isConstant(binary.getLeftOperand());
        }
        if (node instanceof ConditionalExpressionTree) {
            ConditionalExpressionTree choice = (ConditionalExpressionTree) node;
            return isConstant(choice.getCondition())
                && isConstant(choice.getTrueExpression())
                && isConstant(choice.getFalseExpression());
        }
        if (node instanceof TypeCastTree) {
            TypeMirror type = type(node);
            boolean keepsConstant = type.getKind().isPrimitive() || isString(type);
            return keepsConstant && isConstant(((TypeCastTree) node).getExpression());
        }
        return valueOf(node) != null;
    }

    /** Returns the value of a literal or of a named constant, and null for any other expression. */
    Object valueOf(Tree expression) {
        Tree node = withoutParentheses(expression);
        if (node instanceof LiteralTree) {
            return ((LiteralTree) node).getValue();
        }
        boolean isName = node instanceof IdentifierTree
            || node instanceof MemberSelectTree && isTypeName(((MemberSelectTree) node).getExpression());
        Element named = isName ? element(node) : null;
        return named instanceof VariableElement ? ((VariableElement) named).getConstantValue() : null;
    }

    boolean isTypeName(Tree node) {
        if (!(node instanceof IdentifierTree || node instanceof MemberSelectTree)) {
            return false;
        }
        Element named = element(node);
        return named != null && (named.getKind().isClass() || named.getKind().isInterface());
    }

    /** Reports whether an expression that has just been evaluated can be evaluated again to no effect. */
    boolean isRepeatable(Tree expression) {
        Tree node = withoutParentheses(expression);
        switch (node.getKind()) {
            case IDENTIFIER:
            case INT_LITERAL:
                return true;
            case MEMBER_SELECT:
                return isRepeatable(((MemberSelectTree) node).getExpression());
            case ARRAY_ACCESS:
                ArrayAccessTree access = (ArrayAccessTree) node;
                return isRepeatable(access.getExpression()) && isRepeatable(access.getIndex());
            case PLUS:
            case MINUS:
                BinaryTree sum = (BinaryTree) node;
                return type(sum).getKind() == TypeKind.INT
                    && isRepeatable(sum.getLeftOperand())
                    && isRepeatable(sum.getRightOperand());
            default:
                return false;
        }
    }
}
