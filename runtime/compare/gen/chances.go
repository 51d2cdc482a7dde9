package gen

// The probabilities with which the generator makes its choices.
const (
	// Choosing the input to mutate.
	chanceProductiveBase = 0.4 // start from a productive input, and not from the corpus

	// Building a sequence of calls on an object.
	chanceMutateConstructor = 0.5
	chanceRedrawGetter      = 0.5 // draw again after drawing a member without parameters
	chanceLeaveMemberOut    = 0.3 // for each member, in the whole sequence
	chanceShareArgument     = 0.8 // reuse an argument of an earlier call

	// Mutating a call.
	chanceRedrawOptional = 0.5 // draw again after drawing an optional parameter
	chanceOmitOptional   = 0.15
	chanceCopyArgument   = 0.15
	chanceSwapArguments  = 0.1
	chanceFreshArgument  = 0.2

	// Making a wide input.
	chanceChain         = 0.4  // call methods that return new objects before the input's own
	chanceRepeatCalls   = 0.15 // repeat some of the calls on an object
	chanceNewSequence   = 0.6  // add calls on an object
	chanceShapedChange  = 0.2  // first change an argument as a near input would
	chanceCrossOver     = 0.3  // take that argument from another input
	chanceTwins         = 0.12 // give two places nearly the same value
	chanceTwinNumerals  = 0.7  // let those differ in one number of a string
	chanceTwinEndings   = 0.5  // or in an ending that is hard to sort
	chanceRelatedValues = 0.3  // derive one date, duration or decimal from others
	chanceTimeBetween   = 0.25 // let that be a duration, where there are both
	chanceAllChoices    = 0.15 // give several places values that they have been compared with
	chanceChoice        = 0.6  // for each of those places
	chanceEvenArguments = 0.25 // change a whole argument, and not a place within another
	chanceAllCopies     = 0.5  // change the places that are equal to it as well
	chanceKeepRelations = 0.7  // restore what holds between the arguments of the seeds

	// Changing one place of a wide input.
	chanceKnownChoice      = 0.2  // use a value that it has been compared with
	chanceShapedValue      = 0.25 // change it as a near input would
	chanceLikePeer         = 0.35 // derive it from another value of the input
	chanceTwinItem         = 0.4
	chanceResizeValue      = 0.5
	chanceHazard           = 0.4
	chanceFractionalNumber = 0.6
	chanceWideNumeral      = 0.4 // change a number in a string
	chanceKnownPiece       = 0.25
	chanceConstantPiece    = 0.35
	chanceMatchPiece       = 0.2

	// Mutating a value.
	chanceResample     = 0.07 // replace it by a sample
	chanceOtherObject  = 0.3  // replace an object by a sample
	chanceOtherText    = 0.15 // replace a URL, a path or the like by a sample
	chanceOtherRoot    = 0.1  // make an absolute path relative, or the reverse
	chanceKnownKey     = 0.5  // use a key that a query has already
	chanceSmallShift   = 0.4  // move a date by a few of some unit
	chanceNegate       = 0.25
	chanceFraction     = 0.7 // stay between 0 and 1, where all samples are
	chanceDropField    = 0.2
	chanceDescending   = 0.3
	chanceOtherKeyword = 0.7 // replace a word that the code names by another word
	chanceSampleLetter = 0.5 // draw a letter from a sample, and not from the alphabet
	chanceChangeNumber = 0.7 // change a number in a text, and not a word
	chanceConstant     = 0.4 // change that number to one that the code names

	// Changing an input's world.
	chanceOtherWorld  = 0.45 // change what it has, and not only a value in it
	chanceWorldPlace  = 0.5  // change one of its values, and not an argument
	chanceDropFile    = 0.05
	chanceFailureText = 0.5 // give a callback's error one of the code's words

	// Changing lines and arguments.
	chanceOtherMatch      = 0.45 // keep to a regular expression that matches the text
	chanceKnownWord       = 0.5  // fill a part of that with a word
	chanceOtherNumeral    = 0.6
	chanceOwnContents     = 0.7  // give a borrowed command the input's contents, under the names that it reads
	chanceKeepColumn      = 0.5  // leave a part that all records have in common
	chanceKeepName        = 0.35 // in a line that is made of other lines' names
	chanceKeepCounting    = 0.8  // number the records, where the known ones are
	chanceTieByRecords    = 0.7  // aim at a tie by the count of records
	chanceTieByOperand    = 0.5  // or else by an argument, and not by a digit in a file
	chanceOtherSubcommand = 0.1
	chanceRenameFile      = 0.35
	chanceRepeatFlag      = 0.5 // give a second file with the flag of the first

	// Mutating a program's input.
	chanceResize   = 0.5
	chancePeerWord = 0.6 // replace a word by another of its list or column
)
