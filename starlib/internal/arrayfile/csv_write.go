package arrayfile

import (
	"bufio"
	"context"
	"fmt"

	"example.com/lxsh/starlib/internal/arrays"
)

// csvWriter returns a writer that puts a row on each line, or an element if the
// array has one dimension.
func csvWriter(between byte) func(context.Context, *bufio.Writer, *arrays.Array, []byte) error {
	return func(ctx context.Context, w *bufio.Writer, a *arrays.Array, data []byte) error {
		t, shape, columns := a.DType(), a.Shape(), 1
		if len(shape) > 2 {
			return fmt.Errorf("rows and columns cannot keep the shape %s: reshape the array, or use .npy", arrays.ShapeText(shape))
		} else if len(shape) == 2 {
			columns = shape[1]
		}
		if a.Len() == 0 {
			w.WriteString("# no elements\n") // an empty file looks like a failed export
		}
		for i := range a.Len() {
			if err := arrays.Interrupted(ctx, i); err != nil {
				return err
			}
			end := between
			if (i+1)%columns == 0 {
				end = '\n'
			}
			w.WriteString(t.Text(t.Load(data[i*t.Size():])))
			if err := w.WriteByte(end); err != nil {
				return err
			}
		}
		return nil
	}
}
