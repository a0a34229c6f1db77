package chef

import "context"

// memory only reads. Expired entries go when the compile commits.
func (r *run) memory(ctx context.Context, _ MemoryInput) (MemoryOutput, error) {
	view, err := r.chef.memory.Read(ctx, r.record.Turn)
	if err != nil {
		return MemoryOutput{}, err
	}
	return MemoryOutput{Text: view.Text, view: &view}, nil
}
