<?php

declare( strict_types=1 );

namespace SeluBridge\Admin\Ui;

use Override;

/**
 * A list table for rows that are all in memory, with search, counted filters and paging.
 *
 * @template T of object
 * @extends ListTable<T>
 */
abstract class SearchableTable extends ListTable {

	/** @var array<string, array<array-key, T>> The rows that the search found, for each filter. */
	private array $filtered = [];

	/**
	 * @param string              $plural Names the rows in the screen option and in CSS.
	 * @param array<array-key, T> $rows
	 */
	public function __construct( string $plural, private readonly array $rows ) {
		parent::__construct( $plural );
	}

	/**
	 * The bulk action that a form asks for, from the top of the table or else its foot.
	 */
	final public static function bulk_action( Form $form ): string {
		return array_values( array_diff( [ $form->text( 'action' ), $form->text( 'action2' ) ], [ '', '-1' ] ) )[0] ?? '';
	}

	/**
	 * The query to redirect to when the form has no bulk action: the typed page number and the chosen filters.
	 *
	 * @return array<string, string>
	 */
	final public static function next_query( Form $form, string ...$filters ): array {
		$chosen = array_combine( $filters, array_map( $form->text( ... ), $filters ) );
		$paging = [ 'paged' => $form->has( 'filter_action' ) ? '' : $form->text( 'paged' ) ];
		return array_filter( $chosen + $paging + Query::all(), static fn ( string $value ): bool => '' !== $value );
	}

	/**
	 * @return array<string, array{string, callable(T): bool}> A label and a test, by the value of `status`.
	 */
	abstract protected function filters(): array;

	/**
	 * @param T $row
	 */
	abstract protected function searchable_text( mixed $row ): string;

	#[Override]
	public function prepare_items(): void {
		$words = (array) preg_split( '/\s+/u', Query::text( 's' ), -1, PREG_SPLIT_NO_EMPTY );
		$found = $this->rows;
		foreach ( $words as $word ) {
			$found = array_filter( $found, fn ( mixed $row ): bool => 1 === preg_match( '/' . preg_quote( (string) $word, '/' ) . '/iu', $this->searchable_text( $row ) ) );
		}
		$this->filtered = [ '' => $found ] + array_map( static fn ( array $filter ): array => array_filter( $found, $filter[1] ), $this->filters() );

		$shown  = $this->filtered[ $this->status() ];
		$length = $this->page_length();
		$this->set_pagination_args( [ 'total_items' => count( $shown ), 'per_page' => $length ] );
		$this->items = array_slice( $shown, $this->offset(), $length );
	}

	/**
	 * Prints the filters, the search box and the table. Its form has the task `bulk`.
	 *
	 * @param array<string, string> $hidden
	 */
	final public function render( string $search_label, array $hidden = [] ): void {
		$this->views();
		echo '<form method="get">';
		foreach ( [ 'page' => (string) $GLOBALS['plugin_page'] ] + array_diff_key( Query::all(), array_flip( [ 's', 'paged', 'orderby', 'order' ] ) ) as $name => $value ) {
			Fields::hidden( $name, $value );
		}
		$this->search_box( esc_html( $search_label ), "selu-bridge-{$this->plural}" );
		echo '</form><form method="post">';
		$this->display();
		// After the table, which prints a nonce of the same name.
		Form::fields( 'bulk', $hidden );
		echo '</form>';
	}

	/**
	 * @return array<string, string>
	 */
	#[Override]
	protected function get_views(): array {
		$labels = [ '' => __( 'All', 'selu-bridge' ) ] + array_map( static fn ( array $filter ): string => $filter[0], $this->filters() );
		$kept   = [ 'page' => (string) $GLOBALS['plugin_page'] ] + array_diff_key( Query::all(), [ 'status' => true, 'paged' => true ] );
		$links  = [];
		foreach ( $labels as $status => $label ) {
			$count = count( $this->filtered[ $status ] );
			if ( $count > 0 || in_array( $status, [ '', $this->status() ], true ) ) {
				$links[ '' === $status ? 'all' : $status ] = [
					'url'     => admin_url( 'admin.php?' . http_build_query( $kept + array_filter( [ 'status' => $status ] ), '', '&' ) ),
					'label'   => sprintf( '%s <span class="count">(%s)</span>', esc_html( $label ), number_format_i18n( $count ) ),
					'current' => $status === $this->status(),
				];
			}
		}
		/** @var array<string, string> */
		return $this->get_views_links( $links );
	}

	/**
	 * A row's box in the column `cb`. The form gets the ticked values as `chosen`.
	 */
	final protected static function checkbox( string $value, string $label ): string {
		return sprintf(
			'<input type="checkbox" name="chosen[]" value="%s" aria-label="%s">',
			esc_textarea( $value ),
			/* translators: %s: The name of a row in a list. */
			esc_textarea( sprintf( __( 'Select %s', 'selu-bridge' ), $label ) )
		);
	}

	private function status(): string {
		return array_key_exists( Query::text( 'status' ), $this->filtered ) ? Query::text( 'status' ) : '';
	}
}
