//go:build go1.21

package driver

// This file converts time zones. A zone is its name, such as Europe/Paris, or else a fixed offset, such as +05:30.

import (
	"os"
	"reflect"
	"sync"
	"time"
)

const (
	// zoneName is the protocol's name for the type.
	zoneName     = "zone"
	offsetLayout = "-07:00"
)

var zoneType = typeOf[*time.Location]()

// zones caches them by their texts, since loading one reads a file. It holds nil for a text that is no zone.
var zones sync.Map

// findZone returns nil if there is no such zone.
func findZone(text string) *time.Location {
	zone, isKnown := zones.Load(text)
	if !isKnown {
		zone, _ = zones.LoadOrStore(text, loadZone(text))
	}
	return zone.(*time.Location)
}

func loadZone(text string) *time.Location {
	if text == "" || text == "Local" { // which are zones only to Go
		return nil
	}
	if moment, err := time.Parse(offsetLayout, text); err == nil {
		_, offset := moment.Zone()
		return time.FixedZone(text, offset)
	}
	zone, _ := time.LoadLocation(text) // it is nil after an error
	return zone
}

func decodeZone(w wire, v reflect.Value) bool {
	if w.kind() != "string" {
		return false
	}
	zone := findZone(w.text(1))
	v.Set(reflect.ValueOf(zone))
	return zone != nil
}

func encodeZone(v reflect.Value) wire {
	zone := v.Interface().(*time.Location)
	if zone == nil {
		return null
	}
	name := zone.String()
	if name == "Local" {
		name = os.Getenv("TZ")
	}
	// The name of a fixed zone is any text that the code has chosen.
	offset, isFixed := fixedOffset(zone)
	if named := findZone(name); named != nil {
		if namedOffset, isNamedFixed := fixedOffset(named); namedOffset == offset && isNamedFixed == isFixed {
			return wire{"string", name}
		}
	}
	if !isFixed || offset%60 != 0 {
		return opaque(v)
	}
	return wire{"string", time.Unix(0, 0).In(zone).Format(offsetLayout)}
}

// fixedOffset returns a zone's offset at the start of 1970, and whether it never has another.
func fixedOffset(zone *time.Location) (seconds int, isFixed bool) {
	moment := time.Unix(0, 0).In(zone)
	_, seconds = moment.Zone()
	start, end := moment.ZoneBounds()
	return seconds, start.IsZero() && end.IsZero()
}
