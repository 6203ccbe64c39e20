// Package report writes a folder of tables as one HTML page that works offline.
package report
