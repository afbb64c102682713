"""What the selectors share."""

from typing import Any

import narwhals.stable.v2 as nw
from sklearn.utils.validation import check_is_fitted, validate_data

from fewest.data.estimator import Selector


class FrameSelector(Selector):
    def transform(self, X: Any) -> Any:
        """The selected columns, in their order in `X`.

        A data frame with nominal columns stays a frame, since an array would lose their types.
        """
        check_is_fitted(self)
        frame = nw.from_native(X, eager_only=True, pass_through=True)
        if not (isinstance(frame, nw.DataFrame) and any(f.nominal for f in self.features_)):
            return super().transform(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        return frame[:, self.get_support(indices=True).tolist()].to_native()
