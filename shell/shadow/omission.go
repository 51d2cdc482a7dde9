package shadow

// An Omission is something that happened in a shadow and is not in its snapshot.
type Omission struct {
	Path   string `json:"path"` // a folder's ends in a slash
	Reason Reason `json:"reason"`
}

// A Reason says why something is left out.
type Reason string

// The reasons.
const (
	Ignored     Reason = "ignored"
	Product     Reason = "build product"
	SecretName  Reason = "has the name of a secret"
	TooLarge    Reason = "larger than 64 MiB"
	LeadsOut    Reason = "a link that leads out of the project"
	Special     Reason = "not a file, a folder or a link"
	InGit       Reason = "part of a git directory"
	EmptyFolder Reason = "an empty folder"
	FolderMode  Reason = "the permissions of a folder"
	ResetMode   Reason = "the usual permissions, which a command gave it in making it anew"
	InMount     Reason = "written to a dependency folder"
	Unreadable  Reason = "permissions that keep its owner from reading it"
	NotDeleted  Reason = "not deleted, because it was moved to a place that is left out"
	Lost        Reason = "lost when vouch's cache was emptied"
	InTheWay    Reason = "in the way of a file that is left as it was"
)

// MayHoldWork reports whether what is left out could be something that the user wanted.
func (o Omission) MayHoldWork() bool {
	switch o.Reason {
	case Product, EmptyFolder, FolderMode, ResetMode, Unreadable:
		return false
	}
	return true
}
