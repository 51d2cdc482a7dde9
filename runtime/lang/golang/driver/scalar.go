//go:build go1.21

package driver

// This file converts numbers, text and dates in both directions.

import (
	"encoding/hex"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// decodeScalar sets v to a value that is given by its kind and its text, and reports whether that fits.
func decodeScalar(kind, text string, v reflect.Value) bool {
	if v.Type() == durationType { // for which a plain number would need a unit
		return kind == "duration" && decodeInteger(text, v)
	}
	switch kind {
	case "decimal":
		return decodeDecimal(text, v)
	case "uuid":
		if v.Kind() == reflect.Array {
			return decodeScalar("bytes", strings.ReplaceAll(text, "-", ""), v)
		}
		return v.Kind() == reflect.String && decodeText(text, v)
	case "path", "url", "regex":
		return v.Kind() == reflect.String && decodeText(text, v)
	case "bool":
		if v.Kind() != reflect.Bool {
			return false
		}
		v.SetBool(text == "true")
		return true
	case "int":
		return decodeInteger(text, v)
	case "char":
		return decodeChar(text, v)
	case "float":
		if whole, isWhole := strings.CutSuffix(text, ".0"); isWhole && !v.CanFloat() {
			return decodeInteger(whole, v)
		}
		return decodeFloat(text, v)
	case "string":
		return decodeText(text, v)
	case "bytes":
		raw, _ := hex.DecodeString(text) // the host has encoded it
		return decodeText(string(raw), v)
	case "date":
		return decodeTime(text, v)
	}
	return false
}

func decodeInteger(digits string, v reflect.Value) bool {
	switch {
	case v.Type() == bigIntType:
		_, ok := v.Addr().Interface().(*big.Int).SetString(digits, 10)
		return ok
	case v.CanInt():
		n, err := strconv.ParseInt(digits, 10, v.Type().Bits())
		v.SetInt(n)
		return err == nil
	case v.CanUint():
		n, err := strconv.ParseUint(digits, 10, v.Type().Bits())
		v.SetUint(n)
		return err == nil
	}
	return decodeFloat(digits, v)
}

func decodeChar(digits string, v reflect.Value) bool {
	if v.Kind() != reflect.String {
		return decodeInteger(digits, v)
	}
	code, _ := strconv.Atoi(digits) // the host has encoded it
	v.SetString(string(rune(code)))
	return true
}

func decodeFloat(text string, v reflect.Value) bool {
	if !v.CanFloat() {
		return false
	}
	f, _ := strconv.ParseFloat(text, 64) // one that is too large becomes infinite
	v.SetFloat(f)
	return true
}

func decodeText(text string, v reflect.Value) bool {
	isOneRune := v.Kind() == reflect.Int32 && utf8.RuneCountInString(text) == 1
	isOneByte := v.Kind() == reflect.Uint8 && len(text) == 1
	switch {
	case isOneRune || isOneByte:
		r, _ := utf8.DecodeRuneInString(text)
		return decodeInteger(strconv.Itoa(int(r)), v)
	case stringType.ConvertibleTo(v.Type()):
		v.Set(reflect.ValueOf(text).Convert(v.Type()))
		return true
	case v.Kind() == reflect.Array && isByte(v.Type().Elem()) && v.Len() == len(text):
		reflect.Copy(v, reflect.ValueOf(text))
		return true
	}
	return decodeTime(text, v)
}

var timeLayouts = []string{time.RFC3339Nano, "2006-01-02T15:04:05.999999999", time.DateOnly}

func decodeTime(text string, v reflect.Value) bool {
	if v.Type() != timeType {
		return false
	}
	for _, layout := range timeLayouts {
		if moment, err := time.Parse(layout, text); err == nil {
			v.Set(reflect.ValueOf(withFixedOffset(moment)))
			return true
		}
	}
	return false
}

// withFixedOffset takes a time out of the local zone, which Parse chooses if that has the offset on the day.
func withFixedOffset(moment time.Time) time.Time {
	if moment.Location() != time.Local {
		return moment
	}
	_, offset := moment.Zone()
	return moment.In(time.FixedZone("", offset))
}

func encodeTime(moment time.Time) wire {
	// RFC 3339 cannot spell an offset with seconds, which old dates have in many zones.
	if _, offset := moment.Zone(); offset%60 != 0 {
		return wire{"date", moment.UTC().Format(time.RFC3339Nano), "instant"}
	}
	return wire{"date", moment.Format(time.RFC3339Nano)}
}

// encodeScalar returns nil if v is no scalar.
func encodeScalar(v reflect.Value) wire {
	switch {
	case v.Type() == durationType:
		return wire{"duration", strconv.FormatInt(v.Int(), 10)}
	case v.Kind() == reflect.Bool:
		return wire{"bool", strconv.FormatBool(v.Bool())}
	case v.Kind() == reflect.String:
		return wire{"string", v.String()}
	case v.Kind() == reflect.Int32:
		return wire{"char", strconv.FormatInt(v.Int(), 10)}
	case v.Kind() == reflect.Uint8:
		return wire{"char", strconv.FormatUint(v.Uint(), 10)}
	case v.CanInt():
		return wire{"int", strconv.FormatInt(v.Int(), 10)}
	case v.CanUint():
		return wire{"int", strconv.FormatUint(v.Uint(), 10)}
	case v.CanFloat():
		return wire{"float", strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())}
	case v.Type() == timeType:
		return encodeTime(v.Interface().(time.Time))
	case v.Type() == bigIntType:
		return wire{"int", pointerTo(v).Interface().(*big.Int).String()}
	}
	return nil
}
